// Differentiates the square of a length as the sum of squares that it is.
//
// `abs`, `hypot` and a norm have a corner at zero, where their slope counts as 0. Their squares are
// smooth, but the chain rule passes through the corner, and would give |x|^2 no curvature there.
#pragma once

#include "NDArray/IR/Control.h"

namespace tnp::nd {

/// What stands for a value in the derivative's code, and its tangent, which may be null.
struct Dual {
  Tensor value, tangent;
};

/// What the operands of `op` add to its tangent, if it may square a length; or else null.
Tensor tangentOfSquaredLength(mlir::Operation *op, llvm::function_ref<Dual(mlir::Value)> dualOf);

} // namespace tnp::nd
