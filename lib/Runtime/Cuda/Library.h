// Finds the functions of NVIDIA's libraries at run time, so that one build serves every machine.
#pragma once

#include <dlfcn.h>

namespace tnp::cuda {

/// Whether this is the forked child of a process that had started CUDA, which then does not work.
bool isLostToFork() noexcept;
/// Throws a DeviceError if so.
void requireNoFork();

/// A function that returns 0 or an error, which `Fail` turns into an exception.
template <void (*Fail)(const char *function, int error), class... Parameters> class Import {
public:
  /// What calling it gives if the library lacks it: CUDA_ERROR_NOT_FOUND.
  static constexpr int kMissing = 500;
  /// What it gives in a forked child: CUDA_ERROR_NOT_INITIALIZED. The library's locks may be held.
  static constexpr int kForked = 3;

  Import(void *library, const char *name)
      : name(name), address(library ? reinterpret_cast<int (*)(Parameters...)>(dlsym(library, name))
                                    : nullptr) {}

  int attempt(Parameters... arguments) const noexcept {
    return isLostToFork() ? kForked : address ? address(arguments...) : kMissing;
  }
  void operator()(Parameters... arguments) const {
    if (const int error = attempt(arguments...)) {
      requireNoFork();
      Fail(name, error);
    }
  }

  const char *const name;

private:
  int (*const address)(Parameters...);
};

} // namespace tnp::cuda
