// One walk in post-order, in which each op takes its answers from those just inside it.
#include "Codegen/Kernels/Nesting.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {

Nesting::Nesting(Operation *root) {
  root->walk([&](Operation *op) {
    std::ignore = captures.of(op);
    if (isa<scf::IfOp>(op))
      for (const OpResult result : op->getResults())
        for (Region &branch : op->getRegions())
          if (const Value origin = originIn(branch, result.getResultNumber()))
            branchOrigins.try_emplace(result, origin);
  });
}

Value Nesting::originIn(Region &branch, unsigned position) const {
  Value value = branch.front().getTerminator()->getOperand(position);
  while (value && ownerOf(value).getParentRegion() == &branch)
    value = originOf(cast<OpResult>(ownerOf(value)));
  return value;
}

Value Nesting::originOf(OpResult result) const {
  Operation *op = result.getOwner();
  const unsigned position = result.getResultNumber();
  if (auto scatter = dyn_cast<ordered::ScatterOp>(op))
    return scatter.getTarget();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return loop.getInits()[position];
  if (op->hasAttr(kUpdatedAttribute) && position == 0 && op->getNumOperands() > 0)
    return op->getOperand(0);
  return branchOrigins.lookup(result);
}

} // namespace tnp::codegen
