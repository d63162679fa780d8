// Calls LAPACK's subroutines, in Fortran's convention.
#pragma once

#include "Runtime/Process/OpenBlas.h"

#include <cstdint>
#include <string>
#include <type_traits>

namespace tnp::lapack {

/// A Fortran subroutine, such as "dgetrf". It is found and called under a `Lease`.
class Subroutine {
public:
  explicit Subroutine(const std::string &name) : address(findFunction(name + '_')) {}

  /// Fortran takes numbers and letters by their addresses. The lengths of up to four letters
  /// follow.
  template <class... Ts> void operator()(Ts... arguments) const {
    constexpr std::size_t kOne = 1;
    using Signature =
        void(decltype(pass(arguments))..., std::size_t, std::size_t, std::size_t, std::size_t);
    reinterpret_cast<Signature *>(address)(pass(arguments)..., kOne, kOne, kOne, kOne);
  }

private:
  template <class T> static const void *pass(const T &argument) {
    static_assert(!std::is_same_v<T, std::int64_t>, "LAPACK's integers have 32 bits");
    if constexpr (std::is_pointer_v<T>)
      return argument;
    else
      return &argument;
  }

  void *address;
};

} // namespace tnp::lapack
