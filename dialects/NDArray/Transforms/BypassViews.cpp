// Follows the coordinates of each element that is read through the views, one by one.
#include "NDArray/Transforms/BypassViews.h"

#include "Core/Assert.h"
#include "NDArray/Rules/Starts.h"

using namespace mlir;

namespace tnp::nd {

/// Finding and updating one element takes about as long as a pass over this many.
constexpr double kElementCost = 64;

static bool isViewInLoop(Operation *op) { return hasTrait<InjectiveView>(op) && isInLoop(op); }

static Value baseOf(Value value) {
  while (isViewInLoop(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

static bool isWorthBypassing(Operation *read) {
  const Value base = baseOf(read->getOperand(0));
  auto slice = dyn_cast<SliceOp>(read);
  const bool isStrided =
      slice && llvm::any_of(slice.getSteps(), [](int64_t step) { return step != 1; });
  // What an iteration computes in full costs a pass anyway.
  Operation *source = base.getDefiningOp();
  const bool isComputed = isInLoop(source) && !isa<ScatterOp, ControlOp>(source);
  return (base != read->getOperand(0) || isStrided) && !isComputed &&
         isSmallPart(shapeOf(read->getResult(0)), shapeOf(base), kElementCost);
}

/// The coordinates in the operand of `view`, from those in its result. All are like `zeros`.
static Tensors throughView(Operation *view, Tensors at, Tensor zeros) {
  const auto number = [&](Extent value) { return zeros.filledWithExtent(value); };
  if (auto transpose = dyn_cast<TransposeOp>(view)) {
    const core::Dims order = core::inversePermutation(dimsOf(transpose.getPermutation()));
    return llvm::map_to_vector<4>(order, [&](int64_t axis) { return at[axis]; });
  }
  if (auto slice = dyn_cast<SliceOp>(view)) {
    for (auto [index, start, step] :
         llvm::zip_equal(at, slice.getStarts().extents(), slice.getSteps()))
      index = index * number(step) + number(start);
    return at;
  }
  const Shape::Extents from = shapeOf(view->getOperand(0)).extents(),
                       to = shapeOf(view->getResult(0)).extents();
  TNP_ASSERT(isa<ReshapeOp>(view), "each injective view has its translation of indices here");
  // A reshape keeps each element's position in row-major order.
  Tensor flat = zeros;
  for (auto [index, extent] : llvm::zip_equal(at, to))
    flat = flat * number(extent) + index;
  at.resize(from.size());
  for (auto [index, extent] : llvm::zip_equal(llvm::reverse(at), llvm::reverse(from))) {
    index = flat.apply(core::Opcode::Remainder, number(extent));
    flat = flat.apply(core::Opcode::FloorDivide, number(extent));
  }
  return at;
}

static void bypass(Operation *read) {
  ImplicitLocOpBuilder b(read->getLoc(), read);
  const Shape shape = specOf(read->getResult(0)).shape, whole = specOf(read->getOperand(0)).shape;
  const int64_t startRank = core::rankOf(shape) - core::rankOf(whole);
  const Tensor zeros = constant(b, 0, {shape, int64});
  // One tensor of coordinates for each axis, with an entry for each element that is read.
  Tensors at;
  for (const int64_t axis : llvm::seq(startRank, core::rankOf(shape)))
    at.push_back(zeros.positionsAlong(axis));

  auto gather = dyn_cast<GatherOp>(read);
  if (gather)
    for (auto [axis, start] : llvm::zip_equal(gather.getAxes(), gather.getStarts()))
      at[axis] =
          at[axis] + clampedStart({b, start}, whole.extent(axis), shape.extent(startRank + axis))
                         .apply(core::Broadcast{shape, core::range(0, startRank)});
  Value source = gather ? read->getOperand(0) : read->getResult(0);
  for (; isViewInLoop(source.getDefiningOp()); source = source.getDefiningOp()->getOperand(0))
    at = throughView(source.getDefiningOp(), at, zeros);

  for (Tensor &index : at)
    index = index.reshape(shape.product());
  const int64_t rank = std::ssize(at);
  const core::Gather points{core::range(0, rank), core::repeated(1, rank),
                            !gather || gather.getUnique()};
  read->getResult(0).replaceAllUsesWith(Tensor(b, source).apply(points, at).reshape(shape).value());
}

bool bypassViews(Block &block, const ValueSet &linear) {
  SmallVector<Operation *> ops;
  block.walk([&](Operation *op) {
    if (hasTrait<InjectiveView, PartialRead>(op) && linear.contains(op->getResult(0)) &&
        isInLoop(op))
      ops.push_back(op);
  });
  bool changed = false;
  // From the last, so that a view whose reads have all been redirected goes too.
  for (Operation *op : llvm::reverse(ops)) {
    if (hasTrait<PartialRead>(op) && !op->use_empty() && isWorthBypassing(op))
      bypass(op);
    if (op->use_empty()) {
      op->erase();
      changed = true;
    }
  }
  return changed;
}

} // namespace tnp::nd
