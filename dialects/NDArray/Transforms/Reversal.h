// Visits the regions of a control op, and the iterations of a loop, backwards.
#pragma once

#include "NDArray/Transforms/Cloner.h"

namespace tnp::nd {

/// Creates the ops that stand for one run of a region. Takes the carries, and gives the next.
using RegionVisitor = llvm::function_ref<Tensors(mlir::Block &, const Tensors &)>;

/// Creates the same branch as `op` around `visit`, or for a `for` a loop that counts down. `cloner`
/// has the stand-ins of the operands, and gets that of the index. See `loopInRuns` for `sums`.
Tensors reverseRegions(mlir::ImplicitLocOpBuilder &b, Cloner &cloner, ControlOp op, size_t sums,
                       const Tensors &carries, RegionVisitor visit);

/// Creates a loop that calls `visit` for each state that `step` is applied to, from the last to the
/// first. The loop to reverse starts at `initial`, and ends when the first of its state is false.
/// `visit` takes the state and `carries`, and gives the next carries. Returns the last ones.
/// Its memory does not depend on the number of iterations.
Tensors visitBackwards(const Tensors &initial, llvm::function_ref<Tensors(const Tensors &)> step,
                       const Tensors &carries,
                       llvm::function_ref<Tensors(const Tensors &, const Tensors &)> visit);

} // namespace tnp::nd
