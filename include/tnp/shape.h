// Shapes, and the arguments that select axes.
#pragma once

#include "tnp/detail/export.h"
#include "tnp/detail/small_vector.h"
#include "tnp/dtype.h"

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <vector>

namespace tnp {

/// The extent of each axis, outermost first. An integer `n` converts to `{n}`.
class Shape : public detail::SmallVector<std::int64_t, 4> {
public:
  using SmallVector::SmallVector;
  Shape() = default;
  template <std::integral T> Shape(T extent) { push_back(static_cast<std::int64_t>(extent)); }
  template <std::integral T>
  Shape(const std::vector<T> &extents) : SmallVector(extents.begin(), extents.end()) {}
};

/// Writes the shape as a Python tuple: `(2, 3)`.
TNP_API std::ostream &operator<<(std::ostream &out, const Shape &shape);

/// The shape and dtype of an array, without its values.
struct Spec {
  Shape shape;
  DType dtype = float64;

  friend bool operator==(const Spec &, const Spec &) = default;
};

/// NumPy's `axis` argument: one axis, a list of them, or `std::nullopt` for all.
/// Negative axes count from the end.
class Axes {
public:
  Axes(std::nullopt_t = std::nullopt) {}
  template <std::integral T> Axes(T axis) : list_(Shape(axis)) {}
  Axes(std::initializer_list<std::int64_t> axes) : list_(Shape(axes)) {}
  template <std::integral T> Axes(const std::vector<T> &axes) : list_(Shape(axes)) {}

  /// The axes as they were given; nothing when all are meant.
  const std::optional<Shape> &list() const { return list_; }

private:
  std::optional<Shape> list_;
};

} // namespace tnp
