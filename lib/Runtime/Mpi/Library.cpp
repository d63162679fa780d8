// Loads MPI, and names its constants in either of its two binary interfaces.
#include "Runtime/Mpi/Library.h"

#include "Core/Text.h"
#include "Runtime/Mpi/Launcher.h"
#include "tnp/error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <dlfcn.h>
#include <vector>

namespace tnp::mpi {

static std::vector<const char *> candidates() {
  if (const char *chosen = std::getenv("TNP_MPI_LIBRARY"); chosen && *chosen)
    return {chosen};
  std::vector names{"libmpi.so.40", "libmpi.so.12", "libmpich.so.12"};
  if (launch().isForMpich)
    std::ranges::reverse(names);
  return names;
}

const Library *Library::open(int mode) {
  for (const char *name : candidates())
    if (void *handle = dlopen(name, RTLD_LAZY | mode))
      return new Library(handle);
  return nullptr;
}

const Library *Library::alreadyLoaded() { return open(RTLD_NOLOAD); }

const Library &Library::load() {
  // Its plug-ins look for its symbols in the global scope.
  if (const Library *library = open(RTLD_GLOBAL))
    return *library;
  core::fail<Error>("distributed: cannot load MPI: ", dlerror(),
                    "; set TNP_MPI_LIBRARY to the path of your launcher's library");
}

Library::Library(void *handle) : handle(handle), isOpenMpi(dlsym(handle, "ompi_mpi_comm_world")) {}

// The global scope comes first: the application's linker may have moved a constant into the
// program, and a profiler may stand in for a function.
void *Library::symbol(const char *prefix, const char *name) const {
  void *&address = found[name];
  for (void *scope : {RTLD_DEFAULT, handle})
    if (!address)
      address = dlsym(scope, (std::string(prefix) + name).c_str());
  if (!address)
    core::fail<Error>("distributed: the MPI library has no ", prefix, name);
  return address;
}

Handle Library::constant(const char *inOpenMpi, Handle inMpich) const {
  return isOpenMpi ? std::bit_cast<Handle>(symbol("ompi_mpi_", inOpenMpi)) : inMpich;
}

Handle Library::summable(DType dtype) const {
  if (dtype == float32 || dtype == float64)
    return dtype == float32 ? constant("float", 0x4C00040A) : constant("double", 0x4C00080B);
  return opaque(itemsize(dtype));
}

Handle Library::opaque(std::int64_t bytes) const {
  constexpr auto kTypes =
      std::to_array<std::pair<const char *, Handle>>({{"uint8_t", 0x4C00013B},
                                                      {"uint16_t", 0x4C00023C},
                                                      {"uint32_t", 0x4C00043D},
                                                      {"uint64_t", 0x4C00083E}});
  const auto [name, number] = kTypes[std::countr_zero(static_cast<unsigned>(bytes))];
  return constant(name, number);
}

void Library::fail(const char *name, int error) const {
  constexpr std::size_t kMaxMessageLength = 1024;
  std::array<char, kMaxMessageLength> message{};
  int length = 0;
  reinterpret_cast<int (*)(int, char *, int *)>(symbol("MPI_", "Error_string"))(
      error, message.data(), &length);
  core::fail<Error>("distributed: MPI_", name, " failed: ", message.data());
}

} // namespace tnp::mpi
