// What the NumPy functions are written with: each other, and these few helpers.
#pragma once

#include "Array/Placement.h"
#include "NumPy/Elementwise.h"
#include "tnp/tnp.h"

namespace tnp::numpy {

using arrays::OperationScope;

/// Opens a long formula. It promotes as NumPy does, and its constants go to the device of `x`.
class Formula {
public:
  explicit Formula(const std::same_as<Array> auto &...operands) : scope(std::array{&operands...}) {}

private:
  OperationScope scope;
  core::NumPyPromotion promotion;
};

inline constexpr Slice kBackwards = slice({}, {}, -1);

/// `x[:, ..., item]`, with `item` at `axis`.
inline Array along(const Array &x, std::int64_t axis, const Index &item) {
  std::vector<Index> items(axis, slice());
  items.push_back(item);
  return x.index(items);
}

/// The number of elements. Unlike `x.size()`, it asks for no extent's value.
inline Extent countOf(const Array &x) { return x.shape().product(); }

/// A typical number of elements, for choosing between two ways that are both right.
inline double estimatedCount(const Shape &shape) {
  return static_cast<double>(
      (shape.is_static() ? shape : core::estimateOf(shape)).product().value());
}

/// `count` elements along `axis`, from `start` on. Unlike an index, it clamps nothing: the caller
/// knows that they are all there.
Array partAlong(const Array &x, std::int64_t axis, Extent start, Extent count,
                std::int64_t step = 1);

/// A vector, reshaped to lie along `axis` of `rank` axes.
inline Array lyingAlong(const Array &vector, std::int64_t axis, std::int64_t rank) {
  Shape shape = core::repeated(1, rank);
  shape.set(axis, countOf(vector));
  return vector.reshape(shape);
}

/// `x`, with leading axes of extent 1 until it has `rank`.
inline Array withRank(const Array &x, std::int64_t rank) {
  return x.ndim() >= rank ? asarray(x)
                          : x.reshape(core::concat(core::repeated(1, rank - x.ndim()), x.shape()));
}

inline Shape withExtent(Shape shape, std::int64_t axis, Extent extent) {
  shape.set(axis, extent);
  return shape;
}

/// `x`, cut off or padded with zeros along `axis`.
Array withLength(const Array &x, Extent length, std::int64_t axis = -1);
/// `x`, with one zero along `axis` if that is empty, so that an element can be read or chosen.
Array nonEmpty(const Array &x, std::int64_t axis = -1);
/// `x[..., -1]`, or zeros if there is no such element.
Array lastOrZero(const Array &x);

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

/// The conjugate, in the dtype of `x`.
inline Array conjugated(const Array &x) { return iscomplexobj(x) ? conjugate(x) : x; }

inline Array complexOf(const Array &real, const Array &imaginary) {
  return bind(core::MakeComplex{}, real, imaginary);
}

/// Integers as float64.
inline Array asInexact(const Array &x) { return asarray(x, orFloat64(x.dtype())); }

/// The root of a sum of squares. As for `abs`, the derivative at 0 is 0.
inline Array lengthOf(const Array &squares) {
  constexpr auto root = [](const Array &x) { return where(x == 0, 0, sqrt(where(x == 0, 1, x))); };
  return composite<root>("sqrt", squares.dtype(), squares.dtype(), squares);
}

/// Whether all of `condition` can be read now, and holds.
inline bool isKnownToHold(const Array &condition) {
  const std::optional<Array> known = tracing::knownValueOf(all(condition));
  return known && *known;
}

/// `c[0] + c[1] * x + ...`
inline Array horner(std::span<const double> c, const Array &x) {
  Array value = c.back();
  for (const double next : c.first(c.size() - 1) | std::views::reverse)
    value = value * x + next;
  return value;
}

} // namespace tnp::numpy
