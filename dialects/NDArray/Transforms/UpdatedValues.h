// Finds the 16-bit values whose cotangent is a running sum.
//
// An update hands the cotangent of its result on to the array that it updated, and each read adds a
// term. So a chain of updates has one running sum, which would stall if each link rounded it: in
// bfloat16, 256 + 1 is 256. The same holds around a loop whose carry is scaled or moved on its way.
#pragma once

#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

class UpdatedValues {
public:
  explicit UpdatedValues(const ValueSet &linear);

  /// Whether such a running sum passes through `value`, or ends there.
  bool contains(mlir::Value value) const { return found.contains(value); }
  /// Whether it goes on to an operand of the op that defines `value`, and so must not be rounded.
  bool handsOn(mlir::Value value) const { return contains(value) && !earlierLinks(value).empty(); }

private:
  llvm::SmallVector<mlir::Value, 2> earlierLinks(mlir::Value value) const;

  /// The values on a cycle from a 16-bit carry back to it.
  ValueSet recurrent;
  ValueSet found;
};

} // namespace tnp::nd
