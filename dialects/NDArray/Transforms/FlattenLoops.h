// Turns a nest of loops into one `while`.
#pragma once

#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

/// Whether flattening leaves `op` as it is, with the loops in it. A function keeps its rule, and no
/// carry can hold a value whose extent is computed inside the loop.
inline bool staysWhole(mlir::Operation *op) {
  return isFunctionWithRule(op) || llvm::isa<WithExtentsOp>(op);
}

/// Replaces `loop` by one `while` that also runs the `while` loops inside it. Each iteration goes
/// on from where the last has stopped, up to the next back edge:
///
///     for i < n {                    while (phase != done) {
///       A                              if (phase == 0) { A;      phase = go ? 1 : 2 }
///       while (go) { B }      =>       if (phase == 1) { B;      phase = go ? 1 : 2 }
///       C                              if (phase == 2) { C; ++i; phase = i < n ? 0 : done }
///     }                              }
///
/// An array and its updates share one carry, so that they stay in place. A `linear` value never
/// shares with a known one.
void flattenLoops(mlir::LoopLikeOpInterface loop, const ValueSet &linear);

} // namespace tnp::nd
