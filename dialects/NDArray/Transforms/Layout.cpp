// Follows strides through views, and through the arithmetic that makes the starts of a strided
// slice.
#include "NDArray/Transforms/Layout.h"

#include "Core/Assert.h"
#include "Core/Conditions.h"

using namespace mlir;

namespace tnp::nd {
using core::Dims;
using core::rankOf;
using core::surelyEqual;

Dims longAxes(const Shape &shape) {
  Dims axes;
  for (const int64_t axis : llvm::seq(rankOf(shape)))
    if (isLong(shape.extent(axis)))
      axes.push_back(axis);
  return axes;
}

SmallVector<std::pair<Dims, Dims>> groupsOf(const Shape &from, const Shape &to) {
  TNP_ASSERT(surelyEqual(from.product(), to.product()), "a reshape keeps the size");
  SmallVector<std::pair<Dims, Dims>> groups;
  Dims sources, targets = longAxes(to);
  for (const int64_t axis : longAxes(from)) {
    sources.push_back(axis);
    // Expressions have no order, so each run of the targets that are left gets a try.
    const Extent size = core::pick(from, sources).product();
    for (size_t count = 1; count <= targets.size(); ++count)
      if (const Dims run = core::takeFront(targets, count);
          surelyEqual(core::pick(to, run).product(), size)) {
        groups.emplace_back(std::exchange(sources, {}), run);
        targets = core::dropFront(targets, count);
        break;
      }
  }
  return groups;
}

Layout Layout::dense(const Shape &shape) {
  Layout layout{shape, 0, core::denseStrides(shape)};
  for (const size_t axis : llvm::seq(shape.size()))
    if (!isLong(shape.extent(axis)))
      layout.strides.set(axis, 0);
  return layout;
}

std::optional<Layout> Layout::through(Operation *view) const {
  const Shape to = specOf(view->getResult(0)).shape;
  if (auto transpose = dyn_cast<TransposeOp>(view))
    return Layout{to, offset, core::pick(strides, dimsOf(transpose.getPermutation()))};
  Layout result{to, offset, core::repeated(0, rankOf(to))};
  if (auto broadcast = dyn_cast<BroadcastOp>(view)) {
    for (auto [axis, stride] : llvm::zip_equal(broadcast.getAxes(), strides.extents()))
      result.strides.set(axis, stride);
  } else if (auto slice = dyn_cast<SliceOp>(view)) {
    for (auto [axis, start, step] :
         llvm::enumerate(slice.getStarts().extents(), slice.getSteps())) {
      result.offset += start * strides.extent(axis);
      result.strides.set(axis, isLong(to.extent(axis)) ? step * strides.extent(axis) : 0);
    }
  } else {
    for (const auto &[sources, targets] : groupsOf(shape, to)) {
      // Axes merge only if each continues the next.
      for (auto [outer, inner] : llvm::zip(sources, llvm::drop_begin(sources)))
        if (!surelyEqual(strides.extent(outer), strides.extent(inner) * shape.extent(inner)))
          return std::nullopt;
      Extent stride = strides.extent(sources.back());
      for (const int64_t axis : llvm::reverse(targets))
        result.strides.set(axis, std::exchange(stride, stride * to.extent(axis)));
    }
  }
  return result;
}

/// `extentIn`, unless that is so large that arithmetic on it could overflow.
static std::optional<Extent> smallExtentIn(Value value) {
  const std::optional<Extent> extent = extentIn(value);
  const int64_t constant = core::constantOf(extent.value_or(0));
  return -core::kMaxExtent <= constant && constant <= core::kMaxExtent ? extent : std::nullopt;
}

/// The values of `start`, if it is a constant, an extent or `iota * step + first`, perhaps
/// broadcast, and they surely lie from 0 to `last`.
static std::optional<Layout> valuesOf(Value start, Extent last) {
  if (auto broadcast = start.getDefiningOp<BroadcastOp>()) {
    const std::optional<Layout> source = valuesOf(broadcast.getInput(), last);
    return source ? source->through(broadcast) : std::nullopt;
  }
  const Shape shape = shapeOf(start);
  const auto isInRange = [&](Extent lowest, Extent highest) {
    return core::surely(core::isAtMost(0, lowest)) && core::surely(core::isAtMost(highest, last));
  };
  if (const std::optional<Extent> only = smallExtentIn(start))
    return isInRange(*only, *only)
               ? std::optional(Layout{shape, *only, core::repeated(0, rankOf(shape))})
               : std::nullopt;
  // Takes the right operand off `start`, if that is an `Op`.
  const auto peel = [&]<class Op>(Op op, Extent otherwise) {
    const std::optional<Extent> operand = op ? smallExtentIn(op.getRhs()) : std::nullopt;
    if (operand)
      start = op.getLhs();
    return operand.value_or(otherwise);
  };
  const Extent first = peel(start.getDefiningOp<AddOp>(), 0);
  const Extent step = peel(start.getDefiningOp<MultiplyOp>(), 1);
  if (!start.getDefiningOp<IotaOp>() || !step.is_static())
    return std::nullopt;
  const Extent count = shape.extent(0);
  if (int64_t span = 0; llvm::MulOverflow(step.value(), core::constantOf(count - 1), span))
    return std::nullopt;
  const Extent end = first + step * (count - 1);
  return (step < 0 ? isInRange(end, first) : isInRange(first, end))
             ? std::optional(Layout{shape, first, isLong(count) ? step : 0})
             : std::nullopt;
}

std::optional<Layout> Layout::ofUpdates(ScatterOp scatter) {
  const Layout whole = dense(specOf(scatter).shape);
  const Shape shape = specOf(scatter.getUpdates()).shape;
  const int64_t batchRank = rankOf(shape) - rankOf(whole.shape);
  Layout layout{shape, 0, core::repeated(0, batchRank)};
  for (auto [axis, stride] : llvm::enumerate(whole.strides.extents()))
    layout.strides.push_back(isLong(shape.extent(batchRank + axis)) ? stride : 0);
  for (auto [axis, start] : llvm::zip_equal(scatter.getAxes(), scatter.getStarts())) {
    const std::optional<Layout> values =
        valuesOf(start, whole.shape.extent(axis) - shape.extent(batchRank + axis));
    if (!values)
      return std::nullopt;
    const Extent stride = whole.strides.extent(axis);
    layout.offset += values->offset * stride;
    for (auto [along, step] : llvm::enumerate(values->strides.extents()))
      layout.strides.set(along, layout.strides.extent(along) + step * stride);
  }
  return layout;
}

} // namespace tnp::nd
