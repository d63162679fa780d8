// Each result is looked at once, so a deep nest costs no more than its ops.
#include "NDArray/Transforms/UpdateChains.h"

using namespace mlir;

namespace tnp::nd {

Value UpdateChains::targetOf(Value result) {
  if (const auto found = targets.find(result); found != targets.end())
    return found->second;
  const Value target = isa<OpResult>(result) ? findTarget(cast<OpResult>(result)) : Value();
  return targets[result] = target;
}

Value UpdateChains::rootOf(Block &body, unsigned position) {
  Value value = yieldedBy(body)[position];
  while (value.getParentBlock() == &body && targetOf(value))
    value = targetOf(value);
  return value;
}

Value UpdateChains::findTarget(OpResult result) {
  Operation *op = result.getOwner();
  const unsigned position = result.getResultNumber();
  if (auto scatter = dyn_cast<ScatterOp>(op))
    return followed == Scatters::All ||
                   llvm::is_contained({core::Update::Set, core::Update::Sum}, scatter.getUpdate())
               ? scatter.getInput()
               : Value();
  if (!isa<RegionBranchOpInterface>(op))
    return {};
  Value root = rootOf(bodyOf(op), position);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return root == loop.getRegionIterArgs()[position] ? loop.getInits()[position] : Value();
  // Whichever region runs, it must update the same array from above.
  const bool isShared = llvm::all_of(llvm::drop_begin(op->getRegions()), [&](Region &other) {
    return rootOf(other.front(), position) == root;
  });
  return isShared && root.getParentBlock() != &bodyOf(op) ? root : Value();
}

} // namespace tnp::nd
