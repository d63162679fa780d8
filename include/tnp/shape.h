// Shapes, and the arguments that select axes.
#pragma once

#include "tnp/detail/access.h"
#include "tnp/detail/export.h"
#include "tnp/detail/small_vector.h"
#include "tnp/dtype.h"
#include "tnp/extent.h"

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <optional>
#include <vector>

namespace tnp {

namespace detail {
inline constexpr std::int64_t max_rank = 32;

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;
template <class T>
concept IntegerOrExtent = std::integral<T> || std::same_as<T, Extent>;

/// The `Terms` of each extent of a shape.
struct ShapeTerms;
} // namespace detail

/// The extent of each axis, outermost first. An integer `n` converts to `{n}`. As on a vector, you
/// can use `size`, `empty`, `[]`, `front`, `back`, `data`, iterators, `push_back`, `pop_back`,
/// `resize` and `==`.
///
/// Inside a traced function it may hold an `Extent` that is known only at run time. Whatever gives
/// integers then asks for that one's `value()`. `extent`, `extents` and `product` do not.
class TNP_API Shape {
public:
  using value_type = std::int64_t;
  using iterator = std::int64_t *;
  using const_iterator = const std::int64_t *;
  using Extents = detail::SmallVector<Extent, 4>;

  Shape() = default;
  Shape(std::initializer_list<std::int64_t> extents) : numbers_(extents) {}
  // As a template it loses a tie, such as that of `shape = {}`.
  template <class = void>
  Shape(std::initializer_list<Extent> extents) : Shape(extents.begin(), extents.end()) {}
  template <std::input_iterator It> Shape(It first, It last) {
    for (; first != last; ++first)
      if constexpr (std::same_as<std::iter_value_t<It>, Extent>)
        push_back(*first);
      else
        push_back(static_cast<std::int64_t>(*first));
  }
  template <std::integral T> Shape(T extent) { push_back(static_cast<std::int64_t>(extent)); }
  template <std::same_as<Extent> T> Shape(T extent) { push_back(extent); }
  template <std::integral T>
  Shape(const std::vector<T> &extents) : Shape(extents.begin(), extents.end()) {}

  /// Whether every extent is a plain number.
  bool is_static() const { return terms_ == nullptr; }
  /// The extent of one axis.
  Extent extent(std::size_t axis) const {
    return {numbers_[axis], is_static() ? nullptr : terms_at(axis)};
  }
  /// That of each axis.
  Extents extents() const;
  /// The product of them all.
  Extent product() const {
    if (!is_static()) [[unlikely]]
      return open_product();
    std::int64_t count = 1;
    for (const std::int64_t number : numbers_)
      count *= number;
    return count;
  }
  /// Replaces one extent, without asking for the old one's value.
  void set(std::size_t axis, Extent extent) {
    numbers_[axis] = extent.constant_;
    if (!is_static() || !extent.is_static()) [[unlikely]]
      set_terms(axis, extent.terms_);
  }

  std::size_t size() const { return numbers_.size(); }
  bool empty() const { return numbers_.empty(); }
  const std::int64_t *data() const { return values(0, size()); }
  std::int64_t *data() { return values(0, size()); }
  const std::int64_t *begin() const { return data(); }
  const std::int64_t *end() const { return data() + size(); }
  std::int64_t *begin() { return data(); }
  std::int64_t *end() { return data() + size(); }
  const std::int64_t &operator[](std::size_t axis) const { return values(axis, axis + 1)[axis]; }
  std::int64_t &operator[](std::size_t axis) { return values(axis, axis + 1)[axis]; }
  const std::int64_t &front() const { return (*this)[0]; }
  const std::int64_t &back() const { return (*this)[size() - 1]; }
  std::int64_t &front() { return (*this)[0]; }
  std::int64_t &back() { return (*this)[size() - 1]; }

  void push_back(Extent extent) {
    numbers_.push_back(extent.constant_);
    if (!extent.is_static()) [[unlikely]]
      set_terms(size() - 1, extent.terms_);
  }
  void pop_back() { resize(size() - 1); }
  template <class Range> void append(const Range &extents) {
    if constexpr (std::derived_from<Range, Shape>)
      for (std::size_t axis = 0, count = extents.size(); axis < count; ++axis)
        push_back(extents.extent(axis));
    else
      for (const auto &extent : extents)
        push_back(extent);
  }
  void insert(std::size_t position, Extent extent) {
    if (is_static() && extent.is_static()) [[likely]]
      numbers_.insert(position, extent.constant_);
    else
      insert_open(position, extent);
  }
  void resize(std::size_t count, std::int64_t extent = 0) {
    for (std::size_t axis = count; !is_static() && axis < size(); ++axis)
      set_terms(axis, nullptr);
    numbers_.resize(count, extent);
  }

  friend bool operator==(const Shape &a, const Shape &b) {
    return a.terms_ == b.terms_ ? a.numbers_ == b.numbers_ : are_equal(a, b);
  }

private:
  /// The extents as numbers, of which those from `first` up to `last` are right.
  const std::int64_t *values(std::size_t first, std::size_t last) const {
    return is_static() ? numbers_.data() : read(first, last);
  }
  std::int64_t *values(std::size_t first, std::size_t last) {
    if (!is_static()) [[unlikely]]
      make_static(first, last);
    return numbers_.data();
  }

  [[gnu::cold]] const std::int64_t *read(std::size_t first, std::size_t last) const;
  [[gnu::cold]] void make_static(std::size_t first, std::size_t last);
  [[gnu::cold, gnu::pure]] const detail::Terms *terms_at(std::size_t axis) const;
  [[gnu::cold]] void set_terms(std::size_t axis, const detail::Terms *terms);
  [[gnu::cold]] void insert_open(std::size_t position, Extent extent);
  [[gnu::cold]] Extent open_product() const;
  [[gnu::cold]] static bool are_equal(const Shape &a, const Shape &b);

  /// The constant part of each extent.
  detail::SmallVector<std::int64_t, 4> numbers_;
  /// Equal lists have one address. It is null if every extent is a number.
  const detail::ShapeTerms *terms_ = nullptr;
};

/// Writes the shape as a Python tuple: `(2, 3)`.
TNP_API std::ostream &operator<<(std::ostream &out, const Shape &shape);

/// A shape or nothing. Unlike a plain `optional`, it can be written as a list: `{2, 3}`.
class OptionalShape : public std::optional<Shape> {
public:
  using optional::optional;
  OptionalShape(std::optional<Shape> shape) : optional(std::move(shape)) {}
  template <detail::IntegerOrExtent T, detail::IntegerOrExtent... Ts>
    requires(sizeof...(Ts) > 0)
  OptionalShape(T first, Ts... rest) : optional(Shape{Extent(first), Extent(rest)...}) {}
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
