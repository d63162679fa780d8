// Follows the view primitives on layouts, and compares layouts.
#include "Array/Layout.h"

#include "Array/ViewSteps.h"
#include "Array/Views.h"
#include "Core/Conditions.h"

#include <bit>
#include <numeric>

namespace tnp::arrays {

static std::int64_t bytesEach(const Layout &layout) {
  return core::infoOf(layout.spec.dtype).bytes;
}

Layout Layout::of(const Array &x, const std::byte *origin) {
  const Node &node = concreteNodeOf(x);
  return {node.spec, node.strides,
          std::bit_cast<std::int64_t>(node.data) - std::bit_cast<std::int64_t>(origin)};
}

std::optional<Layout> Layout::reshaped(const Shape &shape) const {
  if (!isStatic() || !shape.is_static()) [[unlikely]]
    return afterStep(*this, core::Reshape{shape});
  std::optional<core::Dims> found =
      size() == 0 ? core::denseStrides(shape) : stridesAfterReshape(spec.shape, strides, shape);
  if (!found)
    return std::nullopt;
  return Layout{{shape, spec.dtype}, std::move(*found), offset};
}

std::optional<Layout> Layout::after(const core::Primitive &primitive) const {
  if (!isStatic() || !arrays::isStatic(primitive))
    return afterStep(*this, primitive);
  if (const auto *reshape = std::get_if<core::Reshape>(&primitive))
    return reshaped(reshape->shape);
  Layout view = *this;
  if (const auto *slice = std::get_if<core::StridedSlice>(&primitive)) {
    view.spec.shape = slice->shape;
    view.offset += applySlice(view.strides, *slice) * bytesEach(view);
  } else if (const auto *transpose = std::get_if<core::Transpose>(&primitive)) {
    view.spec.shape = core::pick(spec.shape, transpose->permutation);
    view.strides = core::pick(strides, transpose->permutation);
  } else if (const auto *broadcast = std::get_if<core::Broadcast>(&primitive)) {
    view.spec.shape = broadcast->shape;
    view.strides = stridesAfterBroadcast(spec.shape, strides, *broadcast);
  } else if (const auto *bitcast = std::get_if<core::Bitcast>(&primitive)) {
    view.spec.dtype = bitcast->dtype;
  } else if (const auto *part = std::get_if<core::Part>(&primitive)) {
    view.spec.dtype = core::realOf(spec.dtype);
    view.offset += part->imaginary ? bytesEach(view) : 0;
    for (std::int64_t &stride : view.strides)
      stride *= 2;
  } else if (const auto *copy = std::get_if<core::Copy>(&primitive); !copy || copy->dense) {
    return std::nullopt;
  }
  return view;
}

bool Layout::isRowMajor() const {
  return isStatic() ? areRowMajor(spec.shape, strides) : isAlwaysRowMajor(*this);
}

bool Layout::repeats() const {
  for (std::size_t axis = 0; axis < strides.size(); ++axis)
    if (core::areIdentical(strides.extent(axis), 0) &&
        !core::surely(core::isAtMost(spec.shape.extent(axis), 1)))
      return !core::surelyEmpty(spec.shape);
  return false;
}

bool Layout::operator==(const Layout &other) const {
  if (isStatic() && other.isStatic()) [[likely]]
    return spec == other.spec && strides == other.strides && offset == other.offset;
  std::vector<std::int64_t> own, others;
  appendKey(*this, own);
  appendKey(other, others);
  return own == others;
}

/// The bytes that `layout` covers if it never moves by a multiple of `period`, or all for zero.
static Layout::Range rangeWithin(const Layout &layout, std::int64_t period) {
  Layout::Range range{layout.offset, layout.offset + bytesEach(layout)};
  for (std::size_t axis = 0; axis < layout.strides.size(); ++axis) {
    const std::int64_t step = layout.strides[axis] * bytesEach(layout);
    if (period == 0 || step % period != 0)
      (step < 0 ? range.begin : range.end) += step * (layout.spec.shape[axis] - 1);
  }
  return range;
}

Layout::Range Layout::bytes() const { return rangeWithin(*this, 0); }

bool mayOverlap(const Layout &a, const Layout &b) {
  if (!a.isStatic() || !b.isStatic()) [[unlikely]]
    return !baseOf(a).isStatic() || !baseOf(b).isStatic() || mayOverlap(baseOf(a), baseOf(b));
  if (a.size() == 0 || b.size() == 0)
    return false;
  if (const auto first = a.bytes(), second = b.bytes();
      first.end <= second.begin || second.end <= first.begin)
    return false;
  // Two columns of a matrix interleave, but their addresses differ modulo the length of a row.
  // Each stride is tried as that length.
  for (const Layout *layout : {&a, &b})
    for (const std::int64_t stride : layout->strides) {
      const std::int64_t period = std::abs(stride) * bytesEach(*layout);
      if (period == 0)
        continue;
      const auto first = rangeWithin(a, period), second = rangeWithin(b, period);
      const std::int64_t gap = ((second.begin - first.begin) % period + period) % period;
      if (gap >= first.end - first.begin && gap + (second.end - second.begin) <= period)
        return false;
    }
  return true;
}

} // namespace tnp::arrays
