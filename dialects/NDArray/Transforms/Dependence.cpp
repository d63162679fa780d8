// One worklist finds the fixed points of all loops at once.
#include "NDArray/Transforms/Dependence.h"

using namespace mlir;

namespace tnp::nd {
namespace {

Operation *parentBeyondScopes(Operation *op) {
  do
    op = op->getParentOp();
  while (isa<WithExtentsOp>(op));
  return op;
}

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
    Operation *op = isa<YieldOp>(user) ? user->getParentOp() : user;
    const unsigned position = use.getOperandNumber();
    if (!isFunctionWithRule(op)) {
      mark(successorsOf(use));
      // What is not passed on, the op reads: a primitive its operands, and a branch its own.
      // A `while` both passes on and reads its first carry.
      if ((op == user && !isa<LoopLikeOpInterface>(op)) || (isa<WhileOp>(op) && position == 0))
        markResults(op);
    } else if (flow == Flow::Tangents) {
      // What a rule yields is no result.
      if (op == user || user->getParentRegion()->getRegionNumber() == 0)
        markResults(op);
    } else if (isa<AdjointOp>(op)) {
      markRows(cast<AdjointOp>(op));
    } else if (op == user) {
      markInput(isa<RecurOp>(op) ? cast<RecurOp>(op).getCallee() : op, position);
    } else {
      // A rule yields the results and then their tangents, which have the same types.
      markOutput(op, position % op->getNumResults());
    }
  }

  void markResults(Operation *op) {
    // This spares an op of many operands and many results a pass over the results for each operand.
    if (isa<PrimitiveOp>(op) || whole.insert(op).second)
      mark(op->getResults());
  }

  /// Its region need not be linear, so it sees each row's own cotangents.
  void markRows(AdjointOp op) {
    if (!whole.contains(op))
      mark(bodyOf(op).getArguments());
    markResults(op);
  }

  /// A tangent has the type of its input.
  void markInput(Operation *custom, unsigned position) {
    for (Region &region : custom->getRegions())
      for (unsigned each = position; !region.empty() && each < region.getNumArguments();
           each += custom->getNumOperands())
        mark(region.getArgument(each));
  }

  /// A `recur` has the types of its callee.
  void markOutput(Operation *custom, unsigned position) {
    if (found.contains(custom->getResult(position)))
      return;
    mark(custom->getResult(position));
    custom->getRegion(1).walk([&](Operation *op) {
      if (auto call = dyn_cast<RecurOp>(op); call && call.getCallee() == custom)
        mark(call->getResult(position));
      else if (isa<AdjointOp>(op) && parentBeyondScopes(op) == custom)
        markRows(cast<AdjointOp>(op));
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

bool usesAny(Operation *op, const ValueSet &values, Captures &captures) {
  return llvm::any_of(captures.inputsOf(op), [&](Value value) { return values.contains(value); });
}

SmallVector<Operation *> usersIn(Block &block, const ValueSet &values) {
  Captures captures;
  return llvm::filter_to_vector(llvm::make_pointer_range(block.without_terminator()),
                                [&](Operation *op) { return usesAny(op, values, captures); });
}

SmallVector<unsigned> positionsOf(ValueRange range, const ValueSet &values, bool among) {
  return llvm::filter_to_vector(llvm::seq<unsigned>(range.size()), [&](unsigned position) {
    return values.contains(range[position]) == among;
  });
}

} // namespace tnp::nd
