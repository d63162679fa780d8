// OpenBLAS, which is loaded on first use and then works until the process is gone.
#pragma once

#include "Runtime/Process/Fork.h"
#include "Runtime/Process/WriterFirstMutex.h"

#include <mutex>
#include <shared_mutex>
#include <string>

namespace tnp::lapack {

class OpenBlas;

/// The right to call the library, which runs on so many threads meanwhile. It delays `fork`, before
/// which OpenBLAS joins its threads, whatever they are doing.
///
/// The count of threads belongs to the whole process. So leases of one thread share the library,
/// and any other has it alone. So does each lease of a build without threads, which takes no locks.
class Lease {
public:
  /// Throws an Error if the library cannot be loaded.
  explicit Lease(int threads);
  Lease(const Lease &) = delete;
  ~Lease();

  /// Whether only one thread at a time may call the library.
  bool isExclusive() const { return exclusive.owns_lock(); }

private:
  const OpenBlas &library;
  runtime::ForkDelay forkDelay;
  std::shared_lock<runtime::WriterFirstMutex> shared;
  std::unique_lock<runtime::WriterFirstMutex> exclusive;
};

/// The address of a function, such as "dgetrf_". Some thread must hold a lease. Throws an Error if
/// there is no such function.
void *findFunction(const std::string &name);

} // namespace tnp::lapack
