// Reads the variables of Open MPI's launcher, of MPICH's and of Slurm's, in that order.
#include "Runtime/Mpi/Launcher.h"

#include <algorithm>
#include <cstdlib>

namespace tnp::mpi {

/// Slurm writes a list such as "4(x2),3", whose first count is the largest by default.
static int firstCount(std::initializer_list<const char *> names) {
  for (const char *name : names)
    if (const char *value = std::getenv(name))
      return std::max(1, static_cast<int>(std::strtol(value, nullptr, 10)));
  return 1;
}

int launchedRanks() {
  return firstCount({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

int ranksOnMachine() {
  return firstCount({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"});
}

} // namespace tnp::mpi
