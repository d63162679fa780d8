// Joining arrays along an axis, and cutting them apart.
#pragma once

#include "tnp/array.h"

#include <optional>
#include <variant>

namespace tnp {

/// The arrays one after another along `axis`; flattened, for `std::nullopt`. Their other extents
/// must agree.
TNP_API Array concatenate(const std::vector<Array> &arrays, std::optional<std::int64_t> axis = 0,
                          std::optional<DType> dtype = {});
/// The arrays, which have one shape, along a new axis.
TNP_API Array stack(const std::vector<Array> &arrays, std::int64_t axis = 0,
                    std::optional<DType> dtype = {});
/// The arrays side by side: along their second axis, or their only one.
TNP_API Array hstack(const std::vector<Array> &tup, std::optional<DType> dtype = {});
/// The arrays one below another. A vector is a row.
TNP_API Array vstack(const std::vector<Array> &tup, std::optional<DType> dtype = {});
/// The arrays along their third axis.
TNP_API Array dstack(const std::vector<Array> &tup);
/// The arrays side by side. A vector is a column.
TNP_API Array column_stack(const std::vector<Array> &tup);

/// An array, or a list of lists that are all as deep.
class Blocks {
public:
  Blocks(Array single) : array_(std::move(single)) {}
  template <Number T> Blocks(T number) : array_(number) {}
  Blocks(std::initializer_list<Blocks> items) : list_(items) {}
  explicit Blocks(std::vector<Blocks> items) : list_(std::move(items)) {}

private:
  friend struct detail::Access;

  /// It is this if there is one, and else the list.
  std::optional<Array> array_;
  std::vector<Blocks> list_;
};

/// The innermost lists joined along the last axis, those along the one before it, and so on:
/// `block({{a, b}, {c, d}})`.
TNP_API Array block(const Blocks &arrays);
/// `arr` and then `values`, along `axis`; flattened without one.
TNP_API Array append(const Array &arr, const Array &values, std::optional<std::int64_t> axis = {});
/// How to cut an axis: into a number of equal parts, or at a list of positions.
class Sections {
public:
  template <std::integral T> Sections(T count) : cuts_(std::in_place_index<0>, count) {}
  Sections(std::initializer_list<std::int64_t> positions) : cuts_(Shape(positions)) {}
  template <class = void>
  Sections(std::initializer_list<Extent> positions) : cuts_(Shape(positions)) {}
  template <detail::IntegerOrExtent T>
  Sections(const std::vector<T> &positions) : cuts_(Shape(positions.begin(), positions.end())) {}

private:
  friend struct detail::Access;

  std::variant<std::int64_t, Shape> cuts_;
};

/// The parts of `ary` along `axis`.
TNP_API std::vector<Array> split(const Array &ary, const Sections &indices_or_sections,
                                 std::int64_t axis = 0);
/// `split`, whose first parts are one longer if the count does not divide the axis.
TNP_API std::vector<Array> array_split(const Array &ary, const Sections &indices_or_sections,
                                       std::int64_t axis = 0);
/// `split` along the second axis, or the only one.
TNP_API std::vector<Array> hsplit(const Array &ary, const Sections &indices_or_sections);
/// `split` along the first of two or more axes.
TNP_API std::vector<Array> vsplit(const Array &ary, const Sections &indices_or_sections);
/// `split` along the third axis.
TNP_API std::vector<Array> dsplit(const Array &ary, const Sections &indices_or_sections);
/// The arrays that `stack` along `axis` would join into `x`.
TNP_API std::vector<Array> unstack(const Array &x, std::int64_t axis = 0);

} // namespace tnp
