// A start is clamped only where it is added to another, so that the analyses still know the rest.
#include "NDArray/Transforms/Window.h"

#include "Core/Assert.h"
#include "NDArray/Rules/Starts.h"
#include "NDArray/Transforms/Layout.h"

using namespace mlir;

namespace tnp::nd {
using core::Dims;
using core::rankOf;
using core::surelyEqual;

/// The shape of the starts of `gather`.
static Shape batchOf(GatherOp gather) {
  return core::dropBack(shapeOf(gather), gather.getInput().getType().getRank());
}

static bool hasOneElement(const Shape &shape) { return surelyEqual(shape.product(), 1); }

/// Whether a window leaves no room to move along an axis of `extent`.
static bool surelyFills(Extent window, Extent extent) {
  return core::surely(core::isAtMost(extent, window));
}

Window::Window(ImplicitLocOpBuilder &builder, Operation *op)
    : b(builder), extents(extentsOf(op)), starts(extents.size()) {
  if (auto slice = dyn_cast<SliceOp>(op)) {
    TNP_ASSERT(llvm::all_of(slice.getSteps(), [](int64_t step) { return step == 1; }),
               "a window is contiguous along each axis");
    for (auto [start, first] : llvm::zip_equal(starts, slice.getStarts().extents()))
      start = surelyEqual(first, 0) ? Tensor() : number(first);
    return;
  }
  const core::Gather gather = isa<GatherOp>(op) ? primitiveOf<core::Gather>(cast<GatherOp>(op))
                                                : gatherOf(cast<ScatterOp>(op));
  unique = gather.unique;
  for (auto [axis, start] :
       llvm::zip_equal(gather.axes, op->getOperands().take_back(gather.axes.size()))) {
    starts[axis] = {b, start};
    batch = starts[axis].shape();
  }
}

Shape Window::extentsOf(Operation *op) {
  return windowOf(isa<ScatterOp>(op) ? op->getOperand(1) : op->getResult(0), op->getOperand(0));
}

std::optional<Shape> Window::extentsBehind(Operation *view, const Shape &extents) {
  if (auto transpose = dyn_cast<TransposeOp>(view)) {
    const Dims order = dimsOf(transpose.getPermutation());
    // The window's elements must keep their order, so only axes of extent 1 may move past others.
    if (!llvm::is_sorted(core::pick(order, longAxes(extents))))
      return std::nullopt;
    return core::pick(extents, core::inversePermutation(order));
  }
  if (auto slice = dyn_cast<SliceOp>(view)) {
    if (llvm::any_of(longAxes(extents), [&](int64_t axis) { return slice.getSteps()[axis] != 1; }))
      return std::nullopt;
    return extents;
  }
  if (!isa<ReshapeOp>(view))
    return std::nullopt;
  const Shape from = shapeOf(view->getOperand(0)), to = shapeOf(view->getResult(0));
  if (!surelyEqual(from.product(), to.product()))
    return std::nullopt;
  Shape behind = core::repeated(1, rankOf(from));
  for (const auto &[sources, targets] : groupsOf(from, to)) {
    const Extent count = core::pick(extents, targets).product();
    // Where axes are merged or split, more than one element need not form a window any more.
    if (isLong(count) && sources.size() + targets.size() > 2)
      return std::nullopt;
    behind.set(sources[0], count);
  }
  // An extent that the program computes may select the one element of an axis, or not.
  if (!surelyEqual(behind.product(), extents.product()))
    return std::nullopt;
  return behind;
}

bool Window::fitsIn(GatherOp gather, const Shape &extents, bool isAlone) {
  const Shape all = batchOf(gather), taken = core::pick(extents, core::range(0, rankOf(all)));
  return hasOneElement(taken) || (isAlone && surelyEqual(taken, all));
}

void Window::splitIntoElements(const Shape &shape) {
  const Dims axes = longAxes(extents);
  const Shape all = core::concat(batch, core::pick(extents, axes));
  int64_t next = rankOf(batch);
  for (const int64_t axis : llvm::seq(rankOf(shape))) {
    const bool isSplit = core::contains(axes, axis);
    Tensor start = isSplit ? offsetAlong(axis, shape.extent(axis)) : starts[axis];
    if (start)
      start = start.apply(core::Broadcast{all, core::range(0, rankOf(batch))});
    starts[axis] = isSplit ? start + constant(b, 0, {all, int64}).positionsAlong(next++) : start;
  }
  unique |= hasOneElement(batch);
  batch = all;
  extents = core::repeated(1, rankOf(shape));
}

void Window::moveBehind(Operation *op) {
  if (auto gather = dyn_cast<GatherOp>(op))
    return moveBehindGather(gather);
  TNP_ASSERT(extentsBehind(op, extents), "a window moves only behind a view that allows it");
  if (auto slice = dyn_cast<SliceOp>(op))
    moveBehindSlice(slice);
  else if (auto transpose = dyn_cast<TransposeOp>(op))
    starts = llvm::map_to_vector<4>(core::inversePermutation(dimsOf(transpose.getPermutation())),
                                    [&](int64_t axis) { return starts[axis]; });
  else
    moveBehindReshape(specOf(op->getOperand(0)).shape, specOf(op->getResult(0)).shape);
  extents = extentsBehind(op, extents).value_or(Shape());
}

void Window::moveBehindReshape(const Shape &from, const Shape &to) {
  Tensors behind(from.size());
  for (const auto &[sources, targets] : groupsOf(from, to)) {
    if (sources.size() + targets.size() == 2) {
      behind[sources[0]] = starts[targets[0]];
      continue;
    }
    // The start goes through its row-major position in the group.
    Tensor flat;
    for (const int64_t axis : targets)
      flat = (flat ? flat * number(to.extent(axis)) : flat) + offsetAlong(axis, to.extent(axis));
    if (!flat)
      continue;
    for (const int64_t axis : llvm::reverse(llvm::drop_begin(sources))) {
      behind[axis] = flat.apply(core::Opcode::Remainder, number(from.extent(axis)));
      flat = flat.apply(core::Opcode::FloorDivide, number(from.extent(axis)));
    }
    behind[sources[0]] = flat;
  }
  starts = behind;
}

void Window::moveBehindSlice(SliceOp slice) {
  const Shape whole = specOf(slice.getInput()).shape, part = specOf(slice).shape;
  for (const int64_t axis : llvm::seq(rankOf(whole))) {
    const Extent first = slice.getStarts().extent(axis);
    const int64_t step = slice.getSteps()[axis];
    if (step == 1 && surelyEqual(part.extent(axis), whole.extent(axis)))
      continue;
    const Tensor offset = offsetAlong(axis, part.extent(axis));
    starts[axis] = (offset && step != 1 ? offset * number(step) : offset) +
                   (surelyEqual(first, 0) ? Tensor() : number(first));
  }
}

void Window::moveBehindGather(GatherOp gather) {
  const Shape whole = specOf(gather.getInput()).shape;
  // The result's first axes pick among the gather's windows, which `chosen` does, and the rest lie
  // within one.
  Window outer(b, gather), chosen = *this;
  const int64_t batchRank = rankOf(outer.batch);
  chosen.extents = core::pick(extents, core::range(0, batchRank));
  chosen.starts.truncate(batchRank);
  chosen.unique = false;
  extents = core::pick(extents, core::range(batchRank, rankOf(extents)));
  starts.erase(starts.begin(), starts.begin() + batchRank);

  // First both sets of starts get one shape.
  const auto spread = [](Tensors &all, const Shape &shape) {
    for (Tensor &start : all)
      if (start && !surelyEqual(start.shape(), shape))
        start = start.apply(core::Broadcast{shape, {}});
  };
  if (!hasOneElement(chosen.extents)) {
    batch = outer.batch;
    spread(starts, batch);
  } else if (batchRank == 0) {
    spread(outer.starts, batch);
  } else {
    for (Tensor &start : outer.starts)
      if (start)
        start = chosen.read(start.value()).reshape(batch);
  }

  for (const int64_t axis : llvm::seq(rankOf(whole))) {
    const Extent window = outer.extents.extent(axis);
    if (surelyEqual(window, extents.extent(axis)))
      starts[axis] = outer.starts[axis];
    else if (!surelyFills(window, whole.extent(axis)))
      starts[axis] = outer.offsetAlong(axis, whole.extent(axis)) + offsetAlong(axis, window);
  }
  unique = hasOneElement(batch) || (unique && outer.unique);
}

Tensor Window::number(Extent value) const {
  if (value.is_static())
    return constant(b, value.value(), {batch, int64});
  const Tensor one = extentValue(b, value);
  return batch.empty() ? one : one.apply(core::Broadcast{batch, {}});
}

Tensor Window::offsetAlong(int64_t axis, Extent extent) const {
  const Extent window = extents.extent(axis);
  return starts[axis] && !surelyFills(window, extent) ? clampedStart(starts[axis], extent, window)
                                                      : Tensor();
}

std::pair<Dims, Tensors> Window::indices() const {
  Dims axes;
  Tensors given;
  for (const int64_t axis : llvm::seq(rankOf(extents)))
    if (starts[axis]) {
      axes.push_back(axis);
      given.push_back(starts[axis]);
    }
  // Only a start can tell how many windows there are.
  if (given.empty() && !batch.empty())
    return {Dims(core::range(0, 1)), Tensors{number(0)}};
  return {axes, given};
}

Tensor Window::read(Value array) const {
  const auto [axes, given] = indices();
  return Tensor(b, array).apply(core::Gather{axes, extents, unique}, given);
}

Tensor Window::write(core::Update update, Value array, Value updates) const {
  const auto [axes, given] = indices();
  return Tensor(b, array).apply(
      core::Scatter{update, axes, unique},
      join(Tensor(b, updates).reshape(core::concat(batch, extents)), given));
}

} // namespace tnp::nd
