// Shapes, and the arguments that select axes.
#pragma once

#include "tnp/detail/access.h"
#include "tnp/detail/export.h"
#include "tnp/detail/small_vector.h"
#include "tnp/dtype.h"

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <vector>

namespace tnp {

namespace detail {
inline constexpr std::int64_t max_rank = 32;

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;
} // namespace detail

/// The extent of each axis, outermost first. An integer `n` converts to `{n}`. As on a vector, you
/// can use `size`, `empty`, `[]`, `front`, `back`, `data`, iterators, `push_back`, `pop_back`,
/// `resize` and `==`.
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

/// A shape or nothing. Unlike a plain `optional`, it can be written as a list: `{2, 3}`.
class OptionalShape : public std::optional<Shape> {
public:
  using optional::optional;
  OptionalShape(std::optional<Shape> shape) : optional(std::move(shape)) {}
  template <detail::Integer T, detail::Integer... Ts>
    requires(sizeof...(Ts) > 0)
  OptionalShape(T first, Ts... rest)
      : optional(Shape{static_cast<std::int64_t>(first), static_cast<std::int64_t>(rest)...}) {}
};

/// The shape and dtype of an array, without its values.
struct Spec {
  Shape shape;
  DType dtype = float64;

  friend bool operator==(const Spec &, const Spec &) = default;
};

/// NumPy's `axis` argument: one axis, a list of them, or for all, `std::nullopt` or `{}`.
/// Negative axes count from the end.
class Axes {
public:
  Axes(std::nullopt_t = std::nullopt) {}
  // With an initializer list, g++ 12 would take `{.keepdims = true}` for the axis 1.
  template <detail::Integer... Ts>
    requires(sizeof...(Ts) > 0)
  Axes(Ts... axes) : list_(Shape{static_cast<std::int64_t>(axes)...}) {}
  template <detail::Integer T> Axes(const std::vector<T> &axes) : list_(Shape(axes)) {}
  template <detail::Integer T> Axes(const std::optional<T> &axis) : list_(axis) {}
  template <std::same_as<Shape> T> Axes(T axes) : list_(std::move(axes)) {}

private:
  friend struct detail::Access;

  std::optional<Shape> list_;
};

} // namespace tnp
