// What a mask does to the values that a region reads and writes.
#include "NDArray/Transforms/Masking.h"

#include <complex>

using namespace mlir;

namespace tnp::nd {

Tensor selectRows(Tensor mask, Tensor onTrue, Tensor onFalse) {
  return select(mask.apply(core::Broadcast{onTrue.shape(), 0}), onTrue, onFalse);
}

Mask::Mask(Tensor active)
    : active(active), first(active.apply(core::ArgReduce{core::Combiner::Max, 0})) {}

Tensor Mask::repeatFirst(Tensor x) const {
  return selectRows(active, x, x.row(first).apply(core::StopGradient{}).repeatAlong(0, x.shape()));
}

Tensor Mask::detach(Tensor x) const { return selectRows(active, x, x.apply(core::StopGradient{})); }

Tensor Mask::zero(Tensor x) const { return selectRows(active, x, x.filledWith(0)); }

Tensor Mask::neutralize(UpdateKind kind, Tensor updates, function_ref<Tensor()> old) const {
  // Adding +0.0 would turn -0.0 into +0.0.
  return selectRows(active, updates,
                    kind == UpdateKind::set ? old() : updates.filledWith(std::complex(-0.0, -0.0)));
}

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
    return llvm::is_contained({UpdateKind::set, UpdateKind::sum}, scatter.getUpdate())
               ? scatter.getInput()
               : Value();
  if (!isa<ForOp, WhileOp, CondOp, CheckpointOp>(op))
    return {};
  Value root = rootOf(bodyOf(op), position);
  if (isa<ForOp, WhileOp>(op))
    return root == bodyOf(op).getArgument(position) ? op->getOperand(position) : Value();
  const bool isShared = isa<CheckpointOp>(op) || root == rootOf(bodyOf(op, 1), position);
  return isShared && root.getParentBlock() != &bodyOf(op) ? root : Value();
}

} // namespace tnp::nd
