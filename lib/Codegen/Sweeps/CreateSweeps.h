// Moves kernels that have been found to run together into the op that says so.
#pragma once

#include "Codegen/Sweeps/TimeTiling.h"

namespace tnp::codegen {

/// Puts a `kernel.sweep` of `stages` in the place of the last one. Each partial result gets a
/// kernel that combines its tiles.
void createSweep(const Stages &stages, const Tile &tile);

/// Replaces `loop` by a `kernel.time_sweep`.
void createTimeSweep(mlir::scf::ForOp loop, const TimeTiling &tiling);

} // namespace tnp::codegen
