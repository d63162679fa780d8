// Follows strides through views, and through the arithmetic that makes the starts of a strided
// slice.
#include "NDArray/Transforms/Layout.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tnp::nd {
using core::Dims;
using core::rankOf;

Dims longAxes(const Shape &shape) {
  Dims axes;
  for (const int64_t axis : llvm::seq(rankOf(shape)))
    if (shape[axis] > 1)
      axes.push_back(axis);
  return axes;
}

SmallVector<std::pair<Dims, Dims>> groupsOf(const Shape &from, const Shape &to) {
  const Dims sources = longAxes(from), targets = longAxes(to);
  SmallVector<std::pair<Dims, Dims>> groups;
  int64_t before = 1, after = 1;
  for (size_t source = 0, target = 0; source < sources.size() || target < targets.size();) {
    if (before == after)
      groups.emplace_back();
    if (before <= after) {
      groups.back().first.push_back(sources[source]);
      before *= from[sources[source++]];
    } else {
      groups.back().second.push_back(targets[target]);
      after *= to[targets[target++]];
    }
  }
  return groups;
}

Layout Layout::dense(const Shape &shape) {
  Layout layout{shape, 0, core::denseStrides(shape)};
  for (auto [extent, stride] : llvm::zip_equal(shape, layout.strides))
    stride = extent > 1 ? stride : 0;
  return layout;
}

std::optional<Layout> Layout::through(Operation *view) const {
  const Shape to = specOf(view->getResult(0)).shape;
  if (auto transpose = dyn_cast<TransposeOp>(view))
    return Layout{to, offset, core::pick(strides, dimsOf(transpose.getPermutation()))};
  Layout result{to, offset, core::repeated(0, rankOf(to))};
  if (auto broadcast = dyn_cast<BroadcastOp>(view)) {
    for (auto [axis, stride] : llvm::zip_equal(broadcast.getAxes(), strides))
      result.strides[axis] = stride;
  } else if (auto slice = dyn_cast<SliceOp>(view)) {
    for (auto [axis, start, step] : llvm::enumerate(slice.getStarts(), slice.getSteps())) {
      result.offset += start * strides[axis];
      result.strides[axis] = to[axis] > 1 ? step * strides[axis] : 0;
    }
  } else {
    for (const auto &[sources, targets] : groupsOf(shape, to)) {
      // Axes merge only if each continues the next.
      for (auto [outer, inner] : llvm::zip(sources, llvm::drop_begin(sources)))
        if (strides[outer] != strides[inner] * shape[inner])
          return std::nullopt;
      int64_t stride = strides[sources.back()];
      for (const int64_t axis : llvm::reverse(targets))
        result.strides[axis] = std::exchange(stride, stride * to[axis]);
    }
  }
  return result;
}

/// The values of `start`, if it is a constant or `iota * step + first`, perhaps broadcast, and they
/// all lie from 0 to `last`.
static std::optional<Layout> valuesOf(Value start, int64_t last) {
  if (auto broadcast = start.getDefiningOp<BroadcastOp>()) {
    const std::optional<Layout> source = valuesOf(broadcast.getInput(), last);
    return source ? source->through(broadcast) : std::nullopt;
  }
  const Shape shape = specOf(start).shape;
  APInt first(64, 0), step(64, 1);
  if (matchPattern(start, m_ConstantInt(&first)))
    return first.ule(last) ? std::optional(Layout{shape, first.getSExtValue(),
                                                  core::repeated(0, rankOf(shape))})
                           : std::nullopt;
  if (auto add = start.getDefiningOp<AddOp>();
      add && matchPattern(add.getRhs(), m_ConstantInt(&first)))
    start = add.getLhs();
  if (auto multiply = start.getDefiningOp<MultiplyOp>();
      multiply && matchPattern(multiply.getRhs(), m_ConstantInt(&step)))
    start = multiply.getLhs();
  if (!start.getDefiningOp<IotaOp>() || first.ugt(last) ||
      first.sadd_sat(step.smul_sat(APInt(64, shape[0] - 1))).ugt(last))
    return std::nullopt;
  return Layout{shape, first.getSExtValue(), shape[0] > 1 ? step.getSExtValue() : 0};
}

std::optional<Layout> Layout::ofUpdates(ScatterOp scatter) {
  const Layout whole = dense(specOf(scatter).shape);
  const Shape shape = specOf(scatter.getUpdates()).shape;
  const int64_t batchRank = rankOf(shape) - rankOf(whole.shape);
  Layout layout{shape, 0, core::repeated(0, batchRank)};
  for (auto [axis, stride] : llvm::enumerate(whole.strides))
    layout.strides.push_back(shape[batchRank + axis] > 1 ? stride : 0);
  for (auto [axis, start] : llvm::zip_equal(scatter.getAxes(), scatter.getStarts())) {
    const std::optional<Layout> values =
        valuesOf(start, whole.shape[axis] - shape[batchRank + axis]);
    if (!values)
      return std::nullopt;
    layout.offset += values->offset * whole.strides[axis];
    for (auto [step, stride] : llvm::zip_first(values->strides, layout.strides))
      stride += step * whole.strides[axis];
  }
  return layout;
}

} // namespace tnp::nd
