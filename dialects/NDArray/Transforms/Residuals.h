// The form in which a value that the backward pass needs leaves the region that computes it.
#pragma once

#include "NDArray/IR/Control.h"

namespace tnp::nd {

/// What `op` gives out for a value of `spec` in its region. A `for` stacks those of its iterations.
/// A `with_extents` pads each extent that it computes to its upper bound, and gives nothing if one
/// has none.
std::optional<Spec> residualOf(Spec spec, ControlOp op);

/// `x` as its `residualOf` the branch `op`, which it must have; and the inverse.
Tensor padResidual(Tensor x, ControlOp op);
Tensor unpadResidual(Tensor padded, const Shape &shape);

} // namespace tnp::nd
