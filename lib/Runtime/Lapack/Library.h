// OpenBLAS, which is loaded on first use, and its threads.
#pragma once

#include "Runtime/Process/Fork.h"

#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <type_traits>

namespace tnp::lapack {

/// A Fortran subroutine, such as "dgetrf". Throws an Error if the library cannot be loaded.
class Subroutine {
public:
  explicit Subroutine(const std::string &name);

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

/// While it lives, the library runs on so many threads. Their count is the whole process's, so
/// leases of one thread share the library, and any other has it alone. So does each lease of a
/// build without threads, which takes no locks.
class Lease {
public:
  explicit Lease(int threads);
  Lease(const Lease &) = delete;
  ~Lease();

  /// Whether only one thread at a time may call the library.
  bool isExclusive() const { return alone.owns_lock(); }

private:
  std::optional<runtime::ForkDelay> forkDelay;
  std::shared_lock<std::shared_mutex> shared;
  std::unique_lock<std::shared_mutex> alone;
};

} // namespace tnp::lapack
