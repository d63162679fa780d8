// LLVM can bound the index of a loop of static length, but not `k` in `for k in range(i + 1, j)`.
// In a loop over single elements, its clamps then take as long as the work.
#include "Codegen/Lowering/StartsInRange.h"

#include "NDArray/Transforms/Intervals.h"

using namespace mlir;

namespace tnp::codegen {

/// An index is a few sums and products, and the search may branch at each.
constexpr int kMaxDepth = 6;

static bool follows(Value value, Value index, int depth = kMaxDepth) {
  Operation *op = value.getDefiningOp();
  return value == index || (depth > 0 && isa_and_present<nd::PrimitiveOp>(op) &&
                            llvm::any_of(op->getOperands(), [&](Value operand) {
                              return follows(operand, index, depth - 1);
                            }));
}

static core::NumberRange numbersOf(Value value) {
  if (auto constant = value.getDefiningOp<nd::ConstantOp>()) {
    const auto number = nd::scalarOf(constant.getValue()).as<int64_t>();
    return {number, number};
  }
  return {INT64_MIN, INT64_MAX};
}

OperandSet findStartsInRange(Operation *root) {
  OperandSet found;
  nd::Intervals intervals(numbersOf);
  const auto visit = [&](auto op, Value windows) {
    // A proof may assume that the loop runs. What follows its index cannot be hoisted out of it.
    auto loop = dyn_cast_if_present<nd::ForOp>(
        op->template getParentOfType<LoopLikeOpInterface>().getOperation());
    const Shape whole = nd::shapeOf(op.getInput()), window = nd::shapeOf(windows);
    if (!loop || window.size() != whole.size())
      return;
    for (auto [axis, start] : llvm::zip_equal(op.getAxes(), op.getStartsMutable()))
      if (follows(start.get(), loop.getInductionVar()) &&
          intervals.isWithin(start.get(), 0, whole.extent(axis) - window.extent(axis), op))
        found.insert(&start);
  };
  root->walk([&](Operation *op) {
    if (auto gather = dyn_cast<nd::GatherOp>(op))
      visit(gather, gather);
    else if (auto scatter = dyn_cast<nd::ScatterOp>(op))
      visit(scatter, scatter.getUpdates());
  });
  return found;
}

} // namespace tnp::codegen
