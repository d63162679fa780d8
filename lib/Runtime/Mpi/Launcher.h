// What `mpirun` or `srun` has told this process, which takes no MPI to read.
#pragma once

namespace tnp::mpi {

struct Launch {
  /// How many ranks there are at least. Some launchers tell the total only to MPI.
  int minRanks = 1;
  bool mayHaveMoreRanks = false;
  /// How many ranks are on this machine.
  int localRanks = 1;
  /// Whether the launcher is one for MPICH and its derivatives, whose jobs Open MPI cannot join.
  bool isForMpich = false;
};

/// One rank, if there is no launcher.
Launch launch();

} // namespace tnp::mpi
