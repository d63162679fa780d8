// Moves kernels that have been found to run together into the op that says so.
#pragma once

#include "Codegen/Sweeps/TimeTiling.h"

namespace tnp::codegen {

/// Puts a `kernel.sweep` of `stages` in the place of the last one. Each partial result gets a
/// kernel that combines its tiles.
kernel::SweepOp createSweep(const Stages &stages, const Shape &tile);
/// Gives `sweep` a spill, unless a tile of its intermediates is sure to fit a thread's workspace.
void addSpill(kernel::SweepOp sweep);

/// Replaces `loop` by a `kernel.time_sweep`, or by a loop over those if it may have any number of
/// iterations.
void createTimeSweep(mlir::scf::ForOp loop, const TimeTiling &tiling);

} // namespace tnp::codegen
