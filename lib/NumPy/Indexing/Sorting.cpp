// Sorting along any axis.
#include "tnp/sorting.h"

#include "NumPy/Indexing/Positions.h"

namespace tnp {

using namespace numpy;

/// Complex numbers go by their NaNs, then by their real parts, and then by the others.
static Array sortLastAxis(bool positions, const Array &rows) {
  // The sort compares bytes, and true has many.
  if (rows.dtype() == bool_)
    return astype(sortLastAxis(positions, astype(rows, uint8)), positions ? int64 : bool_);
  if (!iscomplexobj(rows))
    return bind(core::Sort{positions}, rows);
  Array order = argsort(imag(rows));
  for (const Array &key : {real(rows), isnan(rows)})
    order = take_along_axis(order, argsort(take_along_axis(key, order)));
  return positions ? order : take_along_axis(rows, order);
}

static Array sortAlong(std::string_view function, bool positions, const Array &a,
                       std::optional<std::int64_t> axis, SortOptions options) {
  const std::int64_t along = axis ? normalizeAxis(function, *axis, a.ndim()) : 0;
  if (axis && along == a.ndim() - 1 && !options.descending)
    return sortLastAxis(positions, a);
  const Array rows = axis ? moveaxis(a, along, -1) : ravel(a);
  if (!options.descending)
    return moveaxis(sortLastAxis(positions, rows), -1, along);
  // Reversing twice leaves equal elements in their order.
  const Array sorted = flip(sortLastAxis(positions, flip(rows, -1)), -1);
  return moveaxis(positions ? Array(rows.extent(-1) - 1) - sorted : sorted, -1, along);
}

Array sort(const Array &a, std::optional<std::int64_t> axis, SortOptions options) {
  return sortAlong("sort", false, a, axis, options);
}

Array argsort(const Array &a, std::optional<std::int64_t> axis, SortOptions options) {
  return sortAlong("argsort", true, a.ndim() == 0 ? ravel(a) : a, axis, options);
}

Array lexsort(const std::vector<Array> &keys, std::int64_t axis) {
  if (keys.empty())
    fail<TypeError>("lexsort: needs at least one key");
  Array order = argsort(keys[0], axis);
  for (const Array &key : keys | std::views::drop(1)) {
    agreedShape(keys[0].shape(), key.shape(), "lexsort: the keys' shapes differ: ", keys[0].shape(),
                " and ", key.shape());
    const Array ordered = take_along_axis(atleast_1d(fitted(key, keys[0].shape())), order, axis);
    order = take_along_axis(order, argsort(ordered, axis), axis);
  }
  return order.reshape(keys[0].shape());
}

Array sort_complex(const Array &a) {
  const bool isShort = core::isInteger(a.dtype()) && itemsize(a.dtype()) <= 2;
  return astype(sort(a), iscomplexobj(a) ? a.dtype() : isShort ? complex64 : complex128);
}

static Array partitioned(std::string_view function, bool positions, const Array &a,
                         const Array &kth, std::optional<std::int64_t> axis) {
  Array sorted = sortAlong(function, positions, a, axis, {});
  const Extent extent = sorted.extent(axis.value_or(0));
  if (!surelyEmpty(sorted.shape()))
    requireRange(unlessNone(countOf(sorted), integersOf(function, kth)), -extent, extent - 1,
                 abi::ErrorKind::Value,
                 core::Message::of(function, ": kth is out of range for ", extent, " elements"));
  return sorted;
}

Array partition(const Array &a, const Numbers &kth, std::optional<std::int64_t> axis) {
  return partitioned("partition", false, a, kth, axis);
}

Array argpartition(const Array &a, const Numbers &kth, std::optional<std::int64_t> axis) {
  return partitioned("argpartition", true, a, kth, axis);
}

} // namespace tnp
