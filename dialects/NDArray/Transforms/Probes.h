// Probes: whether a function's targets depend on a choice that a custom op has made.
//
// The eigenvectors of a repeated value are any basis of their space. A loss that sees the basis has
// no derivative, but nothing at one point shows that: it may be flat along every turn of the basis
// there, and forward mode has no cotangent to look at anyway. So the rule proposes two sets of
// results that differ in the choice alone, and the code that follows the op runs on both.
#pragma once

#include "NDArray/Transforms/Cloner.h"

namespace tnp::nd {

/// Whether `op` is the `kChoiceProbe` of Core/RuleOps.h.
bool isProbe(mlir::Operation *op);

/// Replaces `probe`, which is in the inlined rule of `call`. `primals` has copied the ops before
/// `call`. `targets` are those of the whole function. The answer errs towards "depends".
void answerProbe(mlir::Operation *probe, CustomOp call, const Cloner &primals,
                 mlir::ValueRange targets, mlir::ImplicitLocOpBuilder &b);

} // namespace tnp::nd
