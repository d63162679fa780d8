// Finds the functions of NVIDIA's libraries at run time, so that one build serves every machine.
#pragma once

#include <dlfcn.h>

namespace tnp::cuda {

/// A function that returns 0 or an error, which `Fail` turns into an exception.
template <void (*Fail)(const char *function, int error), class... Parameters> class Import {
public:
  /// What calling it gives if the library lacks it: CUDA_ERROR_NOT_FOUND.
  static constexpr int kMissing = 500;

  Import(void *library, const char *name)
      : name(name), address(library ? reinterpret_cast<int (*)(Parameters...)>(dlsym(library, name))
                                    : nullptr) {}

  int attempt(Parameters... arguments) const noexcept {
    return address ? address(arguments...) : kMissing;
  }
  void operator()(Parameters... arguments) const {
    if (const int error = attempt(arguments...))
      Fail(name, error);
  }

  const char *const name;

private:
  int (*const address)(Parameters...);
};

} // namespace tnp::cuda
