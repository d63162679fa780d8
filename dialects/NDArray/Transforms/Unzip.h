// Takes apart the control ops that compute both known and linear values.
#pragma once

#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

/// Returns the values of `block` that are linear in `arguments`, once no op that uses one of them
/// gives a known value that is used, or can fail.
///
/// Such an op gets a copy before it for its known part. A `for` copy stacks the residuals that the
/// linear loop reads. Any other op goes on computing the known values that it needs by itself,
/// except that one in a `for` keeps the little that it reads of a large array. An `UpdateNest` is
/// taken apart only as a whole, and keeps all of its known ops.
ValueSet unzip(mlir::Block &block, mlir::ValueRange arguments);

/// Fails, with a diagnostic, for what no single rule can see: an op of `block` that makes no float
/// of a linear value, or that multiplies two.
mlir::LogicalResult verifyLinear(mlir::Block &block, const ValueSet &linear);

} // namespace tnp::nd
