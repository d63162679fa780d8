// Reads the tables that the dynamic loader goes by, and changes single words of them.
#include "Runtime/Process/SharedObject.h"

#include "Core/Assert.h"
#include "Core/Text.h"
#include "tnp/error.h"

#include <bit>
#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <ranges>
#include <sys/mman.h>
#include <unistd.h>

namespace tnp::runtime {

static Elf64_Addr pageOf(Elf64_Addr address) { return address - (address % getpagesize()); }

SharedObject::SharedObject(void *handle) {
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map));
  TNP_ASSERT(map, "the handle is that of a loaded library");
  const auto findProtected = [](dl_phdr_info *object, std::size_t, void *data) {
    auto &self = *static_cast<SharedObject *>(data);
    for (const Elf64_Phdr &segment : std::span(object->dlpi_phdr, object->dlpi_phnum))
      if (object->dlpi_addr == self.map->l_addr && segment.p_type == PT_GNU_RELRO) {
        // The loader rounds both ends down.
        self.protectedBegin = pageOf(object->dlpi_addr + segment.p_vaddr);
        self.protectedEnd = pageOf(object->dlpi_addr + segment.p_vaddr + segment.p_memsz);
      }
    return 0;
  };
  dl_iterate_phdr(findProtected, this);
}

Elf64_Dyn *SharedObject::entry(Elf64_Sxword tag) const {
  for (Elf64_Dyn *each = map->l_ld; each->d_tag != DT_NULL; ++each)
    if (each->d_tag == tag)
      return each;
  return nullptr;
}

// glibc adds the library's base address to some entries as it loads, and leaves others as offsets.
template <class T> T *SharedObject::pointerIn(const Elf64_Dyn &entry) const {
  const Elf64_Addr value = entry.d_un.d_ptr;
  return std::bit_cast<T *>(value < map->l_addr ? map->l_addr + value : value);
}

template <class T>
std::span<T> SharedObject::table(Elf64_Sxword addressTag, Elf64_Sxword bytesTag) const {
  const Elf64_Dyn *const address = entry(addressTag);
  return address ? std::span(pointerIn<T>(*address), entry(bytesTag)->d_un.d_val / sizeof(T))
                 : std::span<T>();
}

void SharedObject::overwrite(Elf64_Xword &word, Elf64_Xword value) const {
  const Elf64_Addr page = pageOf(std::bit_cast<Elf64_Addr>(&word));
  const auto allow = [&](int access) {
    if (page >= protectedBegin && page < protectedEnd &&
        mprotect(std::bit_cast<void *>(page), getpagesize(), access) != 0)
      core::fail<Error>("cannot set up ", map->l_name, ": mprotect: ", std::strerror(errno));
  };
  allow(PROT_READ | PROT_WRITE);
  word = value;
  allow(PROT_READ);
}

// A library calls an import through a slot of its global offset table. The relocation that tells
// the loader to fill the slot is in one of two tables, depending on how the library was compiled.
void SharedObject::redirect(std::string_view name, void *replacement) const {
  const auto *const symbols = pointerIn<const Elf64_Sym>(*entry(DT_SYMTAB));
  const auto *const names = pointerIn<const char>(*entry(DT_STRTAB));
  for (const auto relocations : {table<const Elf64_Rela>(DT_JMPREL, DT_PLTRELSZ),
                                 table<const Elf64_Rela>(DT_RELA, DT_RELASZ)})
    for (const Elf64_Rela &relocation : relocations)
      if (name == names + symbols[ELF64_R_SYM(relocation.r_info)].st_name)
        overwrite(*std::bit_cast<Elf64_Xword *>(map->l_addr + relocation.r_offset),
                  std::bit_cast<Elf64_Xword>(replacement));
}

void SharedObject::restart() const {
  using Procedure = void (*)();
  for (const Procedure destructor :
       table<const Procedure>(DT_FINI_ARRAY, DT_FINI_ARRAYSZ) | std::views::reverse)
    destructor();
  for (const Procedure constructor : table<const Procedure>(DT_INIT_ARRAY, DT_INIT_ARRAYSZ))
    constructor();
}

// The loader reads the size of the table only when it comes to run it.
void SharedObject::cancelDestructors() const {
  if (Elf64_Dyn *const bytes = entry(DT_FINI_ARRAYSZ))
    overwrite(bytes->d_un.d_val, 0);
}

} // namespace tnp::runtime
