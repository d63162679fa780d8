// Finds captures from the innermost regions outwards.
#include "NDArray/IR/Captures.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tnp::nd {

ArrayRef<Value> Captures::of(Operation *op) {
  if (op->getNumRegions() == 0 || op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return {};
  if (const auto found = known.find(op); found != known.end())
    return found->second;
  SetVector<Value> captures;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      for (Value value : inputsOf(&inner))
        if (value.getParentRegion() != &region)
          captures.insert(value);
  return known[op] = llvm::to_vector(captures);
}

SmallVector<Value> Captures::inputsOf(Operation *op) {
  SmallVector<Value> inputs = op->getOperands();
  llvm::append_range(inputs, of(op));
  return inputs;
}

} // namespace tnp::nd
