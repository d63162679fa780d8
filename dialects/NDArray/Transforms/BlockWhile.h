// Prepares a `while` with a large state for its reversal.
#pragma once

#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

/// Reversing a `while` copies its known carries for each iteration. If an iteration does far less
/// work than that, this makes it a block of iterations that does as much, and returns true:
///
///     while (go) { body }   =>   while (go) { for n { if (go) body } }
///
/// The `for` then stacks the few elements that each iteration reads.
bool blockIfSparse(WhileOp loop, const ValueSet &linear);

/// A `while` inside `loop` is reversed from its initial state, which `loop` would keep for each of
/// its own iterations. If they do far less work than that, this makes one `while` of the nest, for
/// `blockIfSparse` to cut into blocks, and returns true.
bool flattenIfSparse(mlir::LoopLikeOpInterface loop, const ValueSet &linear);

} // namespace tnp::nd
