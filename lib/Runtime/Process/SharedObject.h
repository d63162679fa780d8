// Adjusts how a library that is already loaded starts and ends, through its ELF dynamic section.
#pragma once

#include <link.h>
#include <span>
#include <string_view>

namespace tnp::runtime {

/// Each change is to the library's own memory, so the rest of the process sees none of it.
class SharedObject {
public:
  /// `handle` comes from `dlopen`, and is never closed.
  explicit SharedObject(void *handle);

  /// Sends the library's calls of the function `name`, which it imports, to `replacement`.
  void redirect(std::string_view name, void *replacement) const;

  /// Runs its destructors and then its constructors. Nobody may be using it.
  void restart() const;

  /// Keeps `exit` from running its destructors.
  void cancelDestructors() const;

private:
  Elf64_Dyn *entry(Elf64_Sxword tag) const;
  /// The table whose address and size in bytes are the entries with these tags; empty without them.
  template <class T> std::span<T> table(Elf64_Sxword addressTag, Elf64_Sxword bytesTag) const;
  template <class T> T *pointerIn(const Elf64_Dyn &entry) const;
  void overwrite(Elf64_Xword &word, Elf64_Xword value) const;

  link_map *map = nullptr;
  /// The addresses that the loader has made read-only after relocating them (RELRO).
  Elf64_Addr protectedBegin = 0, protectedEnd = 0;
};

} // namespace tnp::runtime
