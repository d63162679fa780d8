// Walks the nest backwards, as its transposition will.
#include "NDArray/Transforms/UndoPlan.h"

#include "NDArray/Transforms/UpdateChains.h"

using namespace mlir;

namespace tnp::nd {
namespace {

Value behindViews(Value value) {
  while (hasTrait<View>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

class Planner {
public:
  Planner(const UpdateNest &nest, UndoPlan &plan) : nest(nest), plan(plan) {}

  /// `current` has the states of the arrays that `op` leaves alone.
  void planControl(Operation *op, const ValueSet &current) {
    if (isa<WhileOp>(op))
      plan.logged.insert(op);
    for (Region &region : op->getRegions()) {
      Block &body = region.front();
      levels.push_back({&body, current});
      levels.back().current.insert_range(pick(yieldedBy(body), nest.statesOf(op)));
      if (isa<ForOp>(op))
        levels.back().available.insert(body.getArguments().back());
      for (Operation &inner : llvm::reverse(body))
        planOp(&inner);
      levels.pop_back();
    }
  }

private:
  /// How far the walk has come in one of the blocks around the present op.
  struct Level {
    Block *block;
    /// The states that the arrays have after `op`.
    ValueSet current;
    Operation *op = nullptr;
    /// What has been got for `op`, or for a later one.
    ValueSet available = {};
  };

  void planOp(Operation *op) {
    const size_t level = levels.size() - 1;
    levels[level].op = op;
    if (nest.isUpdate(op))
      planUpdate(op, level);
    else if (!isa<YieldOp>(op) && usesAny(op, nest.linear, captures))
      need(captures.inputsOf(op), level);
  }

  void planUpdate(Operation *op, size_t level) {
    ValueSet untouched = levels[level].current;
    SmallVector<Value> targets;
    for (const Value result : pick(op->getResults(), nest.statesOf(op)))
      if (untouched.erase(result)) {
        targets.push_back(chains.targetOf(result));
      } else {
        plan.lastStates.insert(result);
        need(result, level);
      }
    if (auto scatter = dyn_cast<ScatterOp>(op)) {
      need(scatter.getStarts(), level);
      plan.logged.insert(op);
    } else {
      if (!isa<LoopLikeOpInterface>(op))
        need(op->getOperands(), level);
      planControl(op, untouched);
    }
    untouched.insert_range(targets);
    levels[level].current = std::move(untouched);
  }

  void need(ValueRange values, size_t level) {
    for (const Value value : values)
      if (!nest.linear.contains(value) && !isAvailable(value, level))
        get(value, level);
  }

  bool isAvailable(Value value, size_t level) const {
    return !nest.root->getRegion(0).isAncestor(value.getParentBlock()->getParent()) ||
           llvm::any_of(ArrayRef(levels).take_front(level + 1),
                        [&](const Level &each) { return each.available.contains(value); });
  }

  void get(Value value, size_t level) {
    // A value from an outer block is got there, and so only once. But a state, or a view of one,
    // exists only while the updates that follow it are undone.
    while (value.getParentBlock() != levels[level].block &&
           !levels[level].current.contains(behindViews(value)))
      --level;
    Level &at = levels[level];
    at.available.insert(value);
    if (isComputedAgain(value, at)) {
      at.available.insert_range(value.getDefiningOp()->getResults());
      need(captures.inputsOf(value.getDefiningOp()), level);
    } else if (!at.current.contains(value)) {
      plan.logged.insert(value);
    }
    plan.needs[at.op].push_back(value);
  }

  bool isComputedAgain(Value value, const Level &at) {
    Operation *op = value.getDefiningOp();
    // One number takes less time to log than a reduction, or a whole region, takes to run.
    if (!op || nest.isUpdate(op) ||
        (shapeOf(value).empty() && (!isa<PrimitiveOp>(op) || hasTrait<NonLocal>(op))))
      return false;
    return llvm::none_of(captures.inputsOf(op), [&](Value input) {
      const Value array = behindViews(input);
      return nest.states.contains(array) && !at.current.contains(array);
    });
  }

  const UpdateNest &nest;
  UndoPlan &plan;
  SmallVector<Level, 4> levels;
  UpdateChains chains{UpdateChains::Scatters::All};
  Captures captures;
};

} // namespace

UndoPlan::UndoPlan(const UpdateNest &nest) { Planner(nest, *this).planControl(nest.root, {}); }

} // namespace tnp::nd
