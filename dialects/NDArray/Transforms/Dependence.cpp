// One worklist finds the fixed points of all loops at once.
#include "NDArray/Transforms/Dependence.h"

using namespace mlir;

namespace tnp::nd {
namespace {

/// Its regions do not say how its results depend on its operands.
bool isOpaque(Operation *op) { return isa<CustomOp, RecurOp, AdjointOp>(op); }

class Propagation {
public:
  explicit Propagation(Flow flow) : flow(flow) {}

  ValueSet run(ValueRange seeds) {
    mark(seeds);
    while (!pending.empty()) {
      Value value = pending.pop_back_val();
      for (OpOperand &use : value.getUses())
        follow(use);
    }
    return std::move(found);
  }

private:
  void follow(OpOperand &use) {
    Operation *user = use.getOwner();
    if (flow == Flow::Rows)
      for (Operation *op = user; op->getParentRegion() != use.get().getParentRegion();)
        if (op = op->getParentOp(); isOpaque(op))
          markWhole(op);

    Operation *op = isa<YieldOp>(user) ? user->getParentOp() : user;
    auto control = dyn_cast<ControlOp>(op);
    const unsigned position = use.getOperandNumber();
    if (isOpaque(op) || (isa<WhileOp>(op) && position == 0)) {
      markWhole(op);
    } else if (control && control.isLoop()) {
      mark({op->getResult(position), bodyOf(op).getArgument(position)});
    } else {
      mark(op == user ? ValueRange(op->getResults()) : op->getResult(position));
    }
  }

  void markWhole(Operation *op) {
    if (!whole.insert(op).second)
      return;
    mark(op->getResults());
    if (flow != Flow::Rows)
      return;
    for (Region &region : op->getRegions())
      mark(region.empty() ? ValueRange() : region.getArguments());
    // A `recur` has the types of its callee, whatever its operands depend on.
    if (isOpaque(op))
      op->walk([&](RecurOp call) {
        for (Operation *around = call; around != op; around = around->getParentOp())
          if (isOpaque(around))
            markWhole(around);
      });
  }

  void mark(ValueRange values) {
    for (Value value : values)
      if ((flow == Flow::Rows || core::isInexact(specOf(value).dtype)) &&
          found.insert(value).second)
        pending.push_back(value);
  }

  Flow flow;
  ValueSet found;
  DenseSet<Operation *> whole;
  SmallVector<Value> pending;
};

} // namespace

ValueSet dependents(ValueRange seeds, Flow flow) { return Propagation(flow).run(seeds); }

bool usesAny(Operation *op, const ValueSet &values) {
  const auto isAmong = [&](Value value) { return values.contains(value); };
  return llvm::any_of(op->getOperands(), isAmong) ||
         (op->getNumRegions() > 0 && llvm::any_of(capturesOf(op), isAmong));
}

SmallVector<unsigned> positionsOf(ValueRange range, const ValueSet &values, bool among) {
  return llvm::filter_to_vector(llvm::seq<unsigned>(range.size()), [&](unsigned position) {
    return values.contains(range[position]) == among;
  });
}

} // namespace tnp::nd
