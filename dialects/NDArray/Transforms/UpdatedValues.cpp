// Follows chains of updates backwards, from each link that is also read.
#include "NDArray/Transforms/UpdatedValues.h"

using namespace mlir;

namespace tnp::nd {

/// The values to which the cotangent of `value` is handed on.
static SmallVector<Value, 2> earlierLinks(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || isa<ControlOp>(op))
    return predecessorsOf(value);
  if (isa<ScatterOp>(op) || (hasTrait<InjectiveView>(op) && !hasTrait<PartialRead>(op)))
    return {op->getOperand(0)};
  if (isa<SelectOp>(op))
    return {op->getOperand(1), op->getOperand(2)};
  // Elsewhere these make short chains of large arrays, as between the layers of a network.
  if (isa<AddOp, SubtractOp>(op) && isInLoop(op))
    return {op->getOperand(0), op->getOperand(1)};
  return {};
}

bool isUpdate(Value value) { return !earlierLinks(value).empty(); }

ValueSet updatedValues(const ValueSet &linear) {
  SmallVector<Value> pending;
  for (const Value value : linear)
    if (core::isHalf(specOf(value).dtype))
      for (const Value earlier : earlierLinks(value))
        if (linear.contains(earlier) && !earlier.hasOneUse() && isUpdate(earlier))
          pending.push_back(earlier);

  ValueSet found;
  while (!pending.empty())
    if (const Value value = pending.pop_back_val();
        linear.contains(value) && found.insert(value).second)
      pending.append(earlierLinks(value));
  return found;
}

} // namespace tnp::nd
