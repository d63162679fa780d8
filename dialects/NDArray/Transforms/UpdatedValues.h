// Finds the 16-bit arrays that are read between updates.
//
// An update hands the cotangent of its result on to the array that it updated, and each read adds a
// term. So a chain of updates has one running sum, which would stall if each link rounded it: in
// bfloat16, 256 + 1 is 256.
#pragma once

#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

/// Whether the cotangent of `value` is handed on to an earlier value, with no arithmetic.
bool isUpdate(mlir::Value value);

/// The 16-bit values among `linear` through which such a running sum passes.
ValueSet updatedValues(const ValueSet &linear);

} // namespace tnp::nd
