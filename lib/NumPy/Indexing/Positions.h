// Brings positions into the range of an axis.
#pragma once

#include "NumPy/Library.h"

namespace tnp::numpy {

/// `x % extent`, as int64. The remainder comes first, since a uint64 such as a hash may not fit.
template <class E = TypeError>
Array wrapped(std::string_view function, const Array &x, Extent extent) {
  return x.dtype() == uint64 ? astype(x % extent, int64) : integersOf<E>(function, x) % extent;
}

/// The positions `x`, wrapped or clipped to lie below `extent`; or for the `mode` "raise", checked.
inline Array keptInRange(std::string_view function, const Array &x, Extent extent,
                         std::string_view mode) {
  const Array numbers = x.dtype() == bool_ ? astype(x, int64) : x;
  const bool isMoved = pickOption(function, "the mode", mode, {"raise", "wrap", "clip"}) > 0 &&
                       !surelyEqual(extent, 0);
  Array positions = !isMoved         ? integersOf(function, numbers)
                    : mode == "wrap" ? wrapped(function, numbers, extent)
                                     : clip(integersOf(function, numbers), 0, extent - 1);
  // No mode finds a place in an empty axis.
  if (!isMoved || !surely(isBelow(0, extent)))
    requireRange(
        positions, 0, extent - 1, abi::ErrorKind::Value,
        core::Message::of(function, ": needs positions from 0 up to but without ", extent));
  return positions;
}

/// `x`, for a check that is void if `count` is 0. Unless that is ruled out, it gets a leading axis
/// that is then empty, and else has one element.
inline Array unlessNone(Extent count, const Array &x) {
  if (surely(isBelow(0, count)))
    return x;
  return bind(core::Broadcast{core::concat(min(count, 1), x.shape()), core::range(1, x.ndim() + 1)},
              x);
}

/// The index into `shape` that takes `indices` along `axis`, and each position along the others.
inline std::vector<Index> indexAlongAxis(std::string_view function, const Shape &shape,
                                         const Array &indices, std::int64_t axis) {
  const std::int64_t rank = core::rankOf(shape);
  requireRank(function, indices, rank, rank);
  std::vector<Index> items;
  items.reserve(rank);
  for (std::int64_t each = 0; each < rank; ++each)
    items.emplace_back(each == axis ? integersOf<IndexError>(function, indices)
                                    : lyingAlong(arange(shape.extent(each)), each, rank));
  return items;
}

} // namespace tnp::numpy
