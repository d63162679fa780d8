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

Tensor Mask::neutralize(core::Update kind, Tensor updates, function_ref<Tensor()> old) const {
  // Adding +0.0 would turn -0.0 into +0.0.
  return selectRows(active, updates,
                    kind == core::Update::Set ? old()
                                              : updates.filledWith(std::complex(-0.0, -0.0)));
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
    return llvm::is_contained({core::Update::Set, core::Update::Sum}, scatter.getUpdate())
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
