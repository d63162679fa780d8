// The form that `tnp-form-sweeps` gives a sweep, and that its emitter relies on.
#pragma once

#include "Codegen/Sweeps/Tiling.h"

namespace tnp::codegen {

/// Each fails, with a diagnostic, unless every value in `sweep` has one place in memory, and every
/// result is written.
mlir::LogicalResult verifyRun(mlir::func::FuncOp sweep, const Stages &stages, int64_t tiles);
mlir::LogicalResult verifyLoop(mlir::func::FuncOp sweep, mlir::scf::ForOp loop,
                               const TiledLoop &tiled);

} // namespace tnp::codegen
