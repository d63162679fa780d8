// One walk in post-order, in which each op takes its answers from those just inside it.
#include "Codegen/Kernels/Nesting.h"

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Tensors.h"
#include "Kernel/Kernel.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {

Nesting::Nesting(Operation *root) {
  root->walk([&](Operation *op, const WalkStage &stage) {
    // A kernel uses nothing but its operands, so there is no need to look inside.
    if (isa<kernel::KernelOpInterface>(op))
      return WalkResult::skip();
    if (stage.isAfterAllRegions())
      note(op);
    return WalkResult::advance();
  });
}

void Nesting::note(Operation *op) {
  std::ignore = captures.of(op);
  if (isa<scf::IfOp>(op))
    for (const OpResult result : op->getResults())
      for (Region &branch : op->getRegions())
        if (const Value origin = originIn(branch, result.getResultNumber()))
          branchOrigins.try_emplace(result, origin);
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
  // A fusible op has a destination too, but writes all of it anew.
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op); update && !isFusible(op))
    return update.getDpsInits()[position];
  if (isa<kernel::KernelOpInterface>(op))
    return kernel::tiedOperandOf(result);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return loop.getInits()[position];
  return branchOrigins.lookup(result);
}

} // namespace tnp::codegen
