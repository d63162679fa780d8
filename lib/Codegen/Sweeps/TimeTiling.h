// Whether a loop over kernels can take a tile of rows through many iterations at once.
//
// A thread runs several time steps on its tile. Each step needs a halo of rows from either
// neighbour, so the rows that it can compute shrink by that much on each side per step. A second
// phase computes the triangles that are left between the tiles:
//
//   step 3   2 2 2 1 1 2 2 2 | 2 2 2 1 1 2 2 2      1: the first phase
//   step 2   2 2 1 1 1 1 2 2 | 2 2 1 1 1 1 2 2      2: the second
//   step 1   2 1 1 1 1 1 1 2 | 2 1 1 1 1 1 1 2
//   step 0   1 1 1 1 1 1 1 1 | 1 1 1 1 1 1 1 1
//            rows of a tile    rows of the next
//
// The triangle before the first tile wraps around to the last rows, which is what `roll` reads.
#pragma once

#include "Codegen/Sweeps/Stage.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tnp::codegen {

/// The parts of a `kernel.time_sweep`.
struct TimeTiling {
  /// If there is none, `loop` gets a remark.
  static std::optional<TimeTiling> of(mlir::scf::ForOp loop);

  Stages stages() const {
    return llvm::to_vector(llvm::concat<const Stages::value_type>(prologue, tiled));
  }

  Stages prologue, tiled;
  /// Those of the loop. If their number is known only at run time, the most that one sweep takes.
  int64_t iterations = 0;
  int64_t steps = 0, tile = 1, halo = 0;
};

/// How far from its own row any of the `tiled` stages reads a carry or another's result, if rows
/// wrap around after the most that a stage has.
Int haloOf(const Stages &tiled, mlir::ValueRange carries, ExtentValues valueOf);
/// The same for the estimates of the symbols, and so exact if there are none.
int64_t estimateHalo(const Stages &tiled, mlir::ValueRange carries);

} // namespace tnp::codegen
