// What the NumPy functions are written with: each other, and these few helpers.
#pragma once

#include "NumPy/Elementwise.h"
#include "Trace/Placement.h"
#include "tnp/tnp.h"

namespace tnp::numpy {

using tracing::OperationScope;

inline constexpr Slice kBackwards = slice({}, {}, -1);

/// `x[:, ..., item]`, with `item` at `axis`.
inline Array along(const Array &x, std::int64_t axis, const Index &item) {
  std::vector<Index> items(axis, slice());
  items.push_back(item);
  return x.index(items);
}

/// A vector, reshaped to lie along `axis` of `rank` axes.
inline Array lyingAlong(const Array &vector, std::int64_t axis, std::int64_t rank) {
  Shape shape = core::repeated(1, rank);
  shape[axis] = vector.size();
  return vector.reshape(shape);
}

/// `x`, with leading axes of extent 1 until it has `rank`.
inline Array withRank(const Array &x, std::int64_t rank) {
  return x.ndim() >= rank ? asarray(x)
                          : x.reshape(core::concat(core::repeated(1, rank - x.ndim()), x.shape()));
}

inline Shape withExtent(Shape shape, std::int64_t axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

inline Axes axesOf(const Dims &axes) { return std::vector(axes.begin(), axes.end()); }

/// NumPy's `axis=None`: the flattened array, and its only axis.
inline std::pair<Array, std::int64_t> axisOrFlat(std::string_view function, const Array &x,
                                                 std::optional<std::int64_t> axis) {
  const Array array = axis && x.ndim() > 0 ? x : ravel(x);
  return {array, normalizeAxis(function, axis.value_or(0), array.ndim())};
}

inline void requireRank(std::string_view function, const Array &x, std::int64_t lowest,
                        std::int64_t highest = core::kMaxRank) {
  if (x.ndim() < lowest || x.ndim() > highest)
    fail<ValueError>(function, ": needs ", x.ndim() < lowest ? "at least " : "at most ",
                     x.ndim() < lowest ? lowest : highest, " axes, got shape ", x.shape());
}

} // namespace tnp::numpy
