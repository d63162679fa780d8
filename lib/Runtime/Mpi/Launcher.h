// What `mpirun` or `srun` has told this process, which takes no MPI to read.
#pragma once

namespace tnp::mpi {

/// How many ranks it has started; 1 without a launcher.
int launchedRanks();
/// How many of those are on this machine.
int ranksOnMachine();

} // namespace tnp::mpi
