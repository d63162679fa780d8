// Arithmetic on shapes, strides and lists of axes.
#pragma once

#include "tnp/shape.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

namespace tnp::core {

/// A short list of integers that is no shape: axes, strides or offsets.
using Dims = Shape;

inline constexpr std::int64_t kMaxRank = detail::max_rank;

inline std::int64_t rankOf(const Shape &shape) { return static_cast<std::int64_t>(shape.size()); }

/// As a number. `shape.product()` is the same as an `Extent`.
inline std::int64_t elementCount(const Shape &shape) { return shape.product().value(); }

inline bool contains(const Dims &axes, std::int64_t axis) {
  return std::ranges::find(axes, axis) != axes.end();
}

/// Throws a ValueError in the name of `function` unless such an array can exist.
void checkSpec(std::string_view function, const Spec &spec);

/// Replaces each extent by its row-major stride, in elements.
inline void makeDenseStrides(Dims &extents) {
  std::int64_t stride = 1;
  for (std::int64_t *axis = extents.end(); axis-- != extents.begin();)
    stride *= std::exchange(*axis, stride);
}

inline Dims denseStrides(Shape shape) {
  if (shape.is_static()) [[likely]] {
    makeDenseStrides(shape);
    return shape;
  }
  Extent stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const Extent extent = shape.extent(axis);
    shape.set(axis, std::exchange(stride, stride * extent));
  }
  return shape;
}

/// `begin, begin + 1, ...` up to but without `end`.
Dims range(std::int64_t begin, std::int64_t end);
Dims repeated(std::int64_t value, std::int64_t count);
/// `values[i]` for each `i` of `positions`.
Dims pick(const Dims &values, const Dims &positions);
/// `values[begin:end]`
Dims sublist(const Dims &values, std::size_t begin, std::size_t end);
inline Dims takeFront(const Dims &values, std::size_t count) { return sublist(values, 0, count); }
inline Dims dropFront(const Dims &values, std::size_t count) {
  return sublist(values, count, values.size());
}
inline Dims takeBack(const Dims &values, std::size_t count) {
  return dropFront(values, values.size() - count);
}
inline Dims dropBack(const Dims &values, std::size_t count) {
  return takeFront(values, values.size() - count);
}
/// The axes below `rank` that are not among `axes`, in order.
Dims otherAxes(const Dims &axes, std::int64_t rank);
Dims inversePermutation(const Dims &permutation);

template <class... Lists> Dims concat(Dims first, const Lists &...rest) {
  (first.append(Dims(rest)), ...);
  return first;
}

} // namespace tnp::core
