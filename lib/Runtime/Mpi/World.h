// The ranks of this job, from joining them to leaving.
#pragma once

#include "Runtime/Mpi/Library.h"

#include <mutex>
#include <string>
#include <sys/types.h>

namespace tnp::mpi {

class World {
public:
  /// Null unless a launcher has started several, or the application has initialized MPI with
  /// several. Else the first call waits for all ranks.
  static World *join();

  /// What a rank is about to do.
  struct Intent {
    /// All ranks must have the same of both. Only the first is for people.
    std::string_view text;
    std::int64_t step = 0;
    /// A rank that one of them sends to must receive from that one.
    std::int64_t source = -1, destination = -1;
  };

  /// Waits for all ranks, and throws the same ValueError on each unless their intents fit. MPI is
  /// the caller's until it drops the lock.
  [[nodiscard]] std::unique_lock<std::mutex> agreeOn(const Intent &intent);

  const Library &mpi;
  /// A copy of MPI_COMM_WORLD, so that no message meets one of the application's.
  Handle communicator = 0;
  int rank = 0, size = 0;

private:
  explicit World(const Library &mpi);
  [[noreturn]] void explainMismatch(const Intent &intent);
  void sayFarewellOnFinalize();
  void leave(int status) const noexcept;

  std::mutex mutex;
  pid_t process;
  bool takesAnyThread = false;
  /// Whether some rank has left, so that no more collectives can succeed.
  bool isBroken = false;
};

} // namespace tnp::mpi
