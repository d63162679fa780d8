// Making arrays: from C++ data, filled with one value, or counting.
#pragma once

#include "tnp/array.h"
#include "tnp/error.h"

#include <functional>
#include <initializer_list>
#include <optional>
#include <ranges>

namespace tnp {

namespace detail {
/// Copies row-major elements of type `spec.dtype`, then casts them to `dtype`.
TNP_API Array copy_in(const void *elements, const Spec &spec, std::optional<DType> dtype);

TNP_API Array arange_of_extents(Extent start, Extent stop, Extent step, std::optional<DType> dtype);

/// Gathers the numbers of nested braces.
class TNP_API NestedList {
public:
  template <Number T> void add(T number, std::size_t) {
    numbers_.emplace_back(number);
    dtype_ = std::same_as<T, float> || std::same_as<T, std::complex<float>>
                 ? (Complex<T> ? complex64 : float32)
                 : (dtype_ == uint64 ? uint64 : numbers_.back().dtype());
  }
  template <class T> void add(std::initializer_list<T> items, std::size_t axis) {
    note_extent(axis, items.size());
    for (const T &item : items)
      add(item, axis + 1);
  }
  Array finish(std::optional<DType> dtype) const;

private:
  void note_extent(std::size_t axis, std::size_t extent);

  std::vector<Scalar> numbers_;
  Shape shape_;
  DType dtype_ = float64;
};

/// A number, an array, or braces around more of those.
class TNP_API Braced {
public:
  template <std::convertible_to<Array> T> Braced(const T &leaf) : leaf_(leaf) {}
  Braced(std::initializer_list<Braced> items) : items_(items) {}
  explicit Braced(const std::vector<Array> &rows) : items_(rows.begin(), rows.end()) {}

  Array finish(std::optional<DType> dtype) const;

private:
  void add_leaves(std::vector<Array> &leaves) const;
  Array stacked(DType dtype) const;

  std::optional<Array> leaf_;
  std::vector<Braced> items_;
};

template <class T> Array from_literal(T literal, std::optional<DType> dtype) {
  NestedList list;
  list.add(literal, 0);
  return list.finish(dtype);
}

} // namespace detail

/// `a` itself, cast to `dtype` if one is given. The result is never weak.
TNP_API Array asarray(const Array &a, std::optional<DType> dtype = {});

/// An array of no axes. Integers give int64, a `float` float32 and a `double` float64.
template <Number T> Array asarray(T number, std::optional<DType> dtype = {}) {
  return detail::from_literal(number, dtype);
}
/// An array from braces, with the same dtypes: `asarray({1, 2, 3})`.
template <Number T>
Array asarray(std::initializer_list<T> numbers, std::optional<DType> dtype = {}) {
  return detail::from_literal(numbers, dtype);
}
/// A matrix from braces: `asarray({{1.0, 2.0}, {3.0, 4.0}})`.
template <Number T>
Array asarray(std::initializer_list<std::initializer_list<T>> rows,
              std::optional<DType> dtype = {}) {
  return detail::from_literal(rows, dtype);
}
/// An array of three axes from braces.
template <Number T>
Array asarray(std::initializer_list<std::initializer_list<std::initializer_list<T>>> matrices,
              std::optional<DType> dtype = {}) {
  return detail::from_literal(matrices, dtype);
}
/// Braces that mix kinds of numbers, or hold arrays: `asarray({0, 0, 9.81})`, `asarray({x, y})`.
/// The items promote as the operands of `+` do.
inline Array asarray(std::initializer_list<detail::Braced> items, std::optional<DType> dtype = {}) {
  return detail::Braced(items).finish(dtype);
}

/// A copy of a span, a vector or another contiguous range, as one axis of the range's own type.
template <std::ranges::contiguous_range Range>
  requires Element<std::ranges::range_value_t<Range>>
Array asarray(const Range &values, std::optional<DType> dtype = {}) {
  const Spec spec{std::ranges::size(values), dtype_of<std::ranges::range_value_t<Range>>};
  return detail::copy_in(std::ranges::data(values), spec, dtype);
}
/// A copy of a vector of bools.
template <std::same_as<bool> T>
Array asarray(const std::vector<T> &values, std::optional<DType> dtype = {}) {
  const std::vector<std::uint8_t> bytes(values.begin(), values.end());
  return detail::copy_in(bytes.data(), {bytes.size(), bool_}, dtype);
}

/// A range of arrays or of such ranges, stacked: a `std::vector<std::vector<double>>` is a matrix.
template <std::ranges::input_range Rows>
  requires std::ranges::range<std::ranges::range_value_t<Rows>> ||
           std::same_as<std::ranges::range_value_t<Rows>, Array>
Array asarray(const Rows &rows, std::optional<DType> dtype = {}) {
  std::vector<Array> arrays;
  if constexpr (std::ranges::sized_range<const Rows>)
    arrays.reserve(std::ranges::size(rows));
  for (const auto &row : rows)
    arrays.push_back(asarray(row, dtype));
  return detail::Braced(arrays).finish(dtype);
}

/// The caller's memory without a copy, unless it is misaligned. `strides` count elements. tnp never
/// writes to it, shows the caller's later writes, and calls `deleter`, which must not throw, when
/// nothing uses it any more. Tapes and traces keep copies.
TNP_API Array asarray(const void *data, const Spec &spec, const Shape &strides,
                      std::function<void()> deleter);

/// A row-major copy of `a`, which shares no memory with it.
TNP_API Array array(const Array &a, std::optional<DType> dtype = {});
/// `asarray` of C++ data, which copies anyway.
/// @{
template <class T>
  requires Number<T> || std::ranges::range<T>
Array array(const T &values, std::optional<DType> dtype = {}) {
  return asarray(values, dtype);
}
template <Number T> Array array(std::initializer_list<T> numbers, std::optional<DType> dtype = {}) {
  return asarray(numbers, dtype);
}
template <Number T>
Array array(std::initializer_list<std::initializer_list<T>> rows, std::optional<DType> dtype = {}) {
  return asarray(rows, dtype);
}
template <Number T>
Array array(std::initializer_list<std::initializer_list<std::initializer_list<T>>> matrices,
            std::optional<DType> dtype = {}) {
  return asarray(matrices, dtype);
}
inline Array array(std::initializer_list<detail::Braced> items, std::optional<DType> dtype = {}) {
  return asarray(items, dtype);
}
/// @}
/// `a` on the device of the innermost scope, once it has arrived. Arrays cannot change, so it
/// copies nothing that is there already, unless the memory is lent.
TNP_API Array copy(const Array &a);

/// `fill_value` broadcast to `shape`.
TNP_API Array full(const Shape &shape, const Array &fill_value, std::optional<DType> dtype = {});
/// An array of zeros; float64 by default.
TNP_API Array zeros(const Shape &shape, std::optional<DType> dtype = {});
/// An array of ones; float64 by default.
TNP_API Array ones(const Shape &shape, std::optional<DType> dtype = {});
/// Zeros with the shape of `a`, and its dtype unless another is given.
TNP_API Array zeros_like(const Array &a, std::optional<DType> dtype = {});
/// Ones with the shape of `a`, and its dtype unless another is given.
TNP_API Array ones_like(const Array &a, std::optional<DType> dtype = {});

/// `0, 1, ...` up to but without `stop`.
TNP_API Array arange(Scalar stop, std::optional<DType> dtype = {});
/// `start, start + step, ...` up to but without `stop`.
TNP_API Array arange(Scalar start, Scalar stop, Scalar step = 1, std::optional<DType> dtype = {});
/// The same where a bound is an `Extent`.
/// @{
template <std::same_as<Extent> Stop> Array arange(Stop stop, std::optional<DType> dtype = {}) {
  return detail::arange_of_extents(0, stop, 1, dtype);
}
template <detail::IntegerOrExtent Start, detail::IntegerOrExtent Stop>
  requires std::same_as<Start, Extent> || std::same_as<Stop, Extent>
Array arange(Start start, Stop stop, Extent step = 1, std::optional<DType> dtype = {}) {
  return detail::arange_of_extents(start, stop, step, dtype);
}
/// @}

/// `fill_value` with the shape of `a`, and its dtype unless another is given.
TNP_API Array full_like(const Array &a, const Array &fill_value, std::optional<DType> dtype = {});

/// A copy of `count` elements that start `offset` bytes into `buffer`; of all, if it is negative.
TNP_API Array frombuffer(std::span<const std::byte> buffer, DType dtype = float64,
                         std::int64_t count = -1, std::int64_t offset = 0);

/// The first `count` numbers of any range; all, if it is negative.
template <std::ranges::input_range Range>
Array fromiter(Range &&iter, DType dtype, std::int64_t count = -1) {
  std::vector<std::ranges::range_value_t<Range>> numbers;
  for (auto next = std::ranges::begin(iter);
       std::ssize(numbers) != count && next != std::ranges::end(iter); ++next)
    numbers.push_back(*next);
  if (std::ssize(numbers) < count)
    throw ValueError("fromiter: the range is shorter than the count");
  return asarray(numbers, dtype);
}

} // namespace tnp
