// What goes between the brackets of NumPy's `a[...]`, and updates of what that selects.
#pragma once

#include "tnp/array.h"
#include "tnp/creation.h"

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace tnp {

/// Python's `start:stop:step`. Bounds that are out of range clamp.
struct Slice {
  std::optional<std::int64_t> start, stop;
  std::int64_t step = 1;
};

/// `:`
constexpr Slice slice() { return {}; }
/// `:stop`
constexpr Slice slice(std::int64_t stop) { return {.start = std::nullopt, .stop = stop}; }
/// `start:stop:step`, with `{}` for a bound that is left out: `slice({}, {}, -1)` reverses.
constexpr Slice slice(std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                      std::int64_t step = 1) {
  return {.start = start, .stop = stop, .step = step};
}

/// A `Slice` whose numbers may be known only at run time.
struct ExtentSlice {
  std::optional<Extent> start, stop;
  Extent step = 1;
};

namespace detail {
/// An `Extent`, an optional one, or an array of one integer.
template <class T>
concept TracedBound = std::derived_from<T, Extent> || std::same_as<T, std::optional<Extent>> ||
                      (std::is_class_v<T> && std::convertible_to<const T &, Array>);

template <class T> std::optional<Extent> bound_of(const T &bound) {
  if constexpr (std::convertible_to<const T &, std::optional<Extent>>)
    return bound;
  else
    return Extent(static_cast<const Array &>(bound));
}
} // namespace detail

/// `:stop`, for an `Extent` or an integer array, which may be traced.
template <detail::TracedBound Stop> ExtentSlice slice(const Stop &stop) {
  return {.start = std::nullopt, .stop = detail::bound_of(stop)};
}
/// `start:stop:step`, where any of them is such: `x(slice(i, {}))`, `x(slice(i, i + 4))`.
template <class Start = std::optional<int>, class Stop = std::optional<int>, class Step = int>
  requires detail::TracedBound<Start> || detail::TracedBound<Stop> || detail::TracedBound<Step>
ExtentSlice slice(const Start &start, const Stop &stop, const Step &step = 1) {
  return {.start = detail::bound_of(start),
          .stop = detail::bound_of(stop),
          .step = detail::bound_of(step).value_or(1)};
}

/// The type of `newaxis`.
struct NewAxis {};
/// Inserts an axis of extent 1.
inline constexpr NewAxis newaxis;

/// The type of `ellipsis`.
struct Ellipsis {};
/// `...`: as many `:` as the other indices leave axes.
inline constexpr Ellipsis ellipsis;

/// `size` elements from a start that may be traced. A negative start counts from the end, and the
/// slice is then moved so that it fits.
struct DynamicSlice {
  Array start;
  std::int64_t size;
};

/// An index for `size` elements from a start that may be traced. It moves to fit.
inline DynamicSlice ds(Array start, std::int64_t size) {
  return {.start = std::move(start), .size = size};
}

/// One item of an index. An array or a vector holds positions, or is a mask of bools.
class Index {
public:
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Index(T position)
      : item_(std::in_place_type<std::int64_t>, static_cast<std::int64_t>(position)) {}
  template <std::same_as<Extent> T>
  Index(T position)
      : Index(position.is_static() ? Index(position.value()) : Index(Array(position))) {}
  Index(Slice range) : item_(range) {}
  Index(const ExtentSlice &range) : item_(item_of(range)) {}
  Index(NewAxis marker) : item_(marker) {}
  Index(Ellipsis marker) : item_(marker) {}
  Index(DynamicSlice range) : item_(std::move(range)) {}
  template <std::same_as<Array> T> Index(T array) : item_(std::move(array)) {}
  template <std::integral T> Index(const std::vector<T> &values) : item_(asarray(values)) {}

private:
  friend struct detail::Access;

  using Item =
      std::variant<std::int64_t, Slice, ExtentSlice, NewAxis, Ellipsis, DynamicSlice, Array>;

  /// A plain `Slice` if all its numbers are known.
  TNP_API static Item item_of(const ExtentSlice &range);

  Item item_;
};

/// The keywords of a `Selection`'s functions, of `take` and of `choose`.
struct IndexOptions {
  /// What becomes of a position out of range: "raise" an IndexError, "clip" it or "wrap" it.
  std::string mode = "raise";
};

/// Some elements of an array. Each update gives a new array, which compiled code makes in the place
/// of the old one if nothing else needs that. Repeated positions take their turns in order.
class TNP_API Selection {
public:
  /// The elements themselves.
  [[nodiscard]] Array get(const IndexOptions &options = {}) const;
  /// The array, with `values` in their place.
  [[nodiscard]] Array set(const Array &values, const IndexOptions &options = {}) const;
  /// The array, with `values` added to them.
  [[nodiscard]] Array add(const Array &values, const IndexOptions &options = {}) const;
  /// The array, with them multiplied by `values`.
  [[nodiscard]] Array multiply(const Array &values, const IndexOptions &options = {}) const;
  /// The array, with them lowered to `values`.
  [[nodiscard]] Array min(const Array &values, const IndexOptions &options = {}) const;
  /// The array, with them raised to `values`.
  [[nodiscard]] Array max(const Array &values, const IndexOptions &options = {}) const;

private:
  friend class Array;

  Selection(Array array, std::vector<Index> items)
      : array_(std::move(array)), items_(std::move(items)) {}

  Array array_;
  std::vector<Index> items_;
};

template <std::convertible_to<Index>... Items> Selection Array::at(const Items &...items) const {
  return {*this, {Index(items)...}};
}

template <detail::OneOf<Index, Array> Item>
Selection Array::at(const std::vector<Item> &items) const {
  return {*this, {items.begin(), items.end()}};
}

/// `operand(ds(start, size)...)`, with a start and a size for each axis.
TNP_API Array dynamic_slice(const Array &operand, const std::vector<Array> &start_indices,
                            const Shape &slice_sizes);

/// `operand`, with `update` where `dynamic_slice` would read an array of its shape.
TNP_API Array dynamic_update_slice(const Array &operand, const Array &update,
                                   const std::vector<Array> &start_indices);

} // namespace tnp
