// Recognizes launchers by the variables that they set.
#include "Runtime/Mpi/Launcher.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace tnp::mpi {
namespace {

struct Launcher {
  /// The variable that shows it.
  const char *variable;
  enum class Holds : bool { Size, Rank } holds;
  bool isForMpich;
};
using enum Launcher::Holds;

/// The first that is set counts. Slurm comes late, since the others start their helpers with
/// `srun`.
constexpr auto kLaunchers = std::to_array<Launcher>({
    {"OMPI_COMM_WORLD_SIZE", Size, false}, // Open MPI
    {"MV2_COMM_WORLD_SIZE", Size, true},   // MVAPICH's mpirun_rsh
    {"PMI_SIZE", Size, true},              // MPICH, Intel MPI, Flux and srun --mpi=pmi2
    {"PMI_ID", Rank, true},                // MPICH's mpiexec -pmi-port
    {"PMI_RANK", Rank, true},              // Any other that speaks PMI
    {"SLURM_STEP_NUM_TASKS", Size, false}, // srun
    {"PMIX_RANK", Rank, false},            // Any other that speaks PMIx
});

/// Slurm writes a list such as "4(x2),3", whose first count is the largest by default.
int firstNumber(std::initializer_list<const char *> names) {
  for (const char *name : names)
    if (const char *value = std::getenv(name))
      return static_cast<int>(std::strtol(value, nullptr, 10));
  return 0;
}

} // namespace

Launch launch() {
  const int localRanks =
      std::max(1, firstNumber({"OMPI_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE",
                               "MPI_LOCALNRANKS", "PMI_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"}));
  for (const auto &[variable, holds, isForMpich] : kLaunchers)
    if (std::getenv(variable)) {
      const int number = firstNumber({variable});
      return {.minRanks = holds == Size ? std::max(number, 1) : std::max(number + 1, localRanks),
              .mayHaveMoreRanks = holds == Rank,
              .localRanks = localRanks,
              .isForMpich = isForMpich};
    }
  return {};
}

} // namespace tnp::mpi
