// Sorting. NaN comes last.
#pragma once

#include "tnp/numbers.h"

#include <optional>

namespace tnp {

/// The keywords of `sort` and `argsort`.
struct SortOptions {
  /// Puts the largest first.
  bool descending = false;
};

/// The elements in ascending order along `axis`; those of `ravel(a)` for `std::nullopt`.
TNP_API Array sort(const Array &a, std::optional<std::int64_t> axis = -1, SortOptions options = {});

/// The positions that `sort` takes its elements from. Equal elements keep their order.
TNP_API Array argsort(const Array &a, std::optional<std::int64_t> axis = -1,
                      SortOptions options = {});
/// `argsort` by the last of `keys`, then by the one before it, and so on.
TNP_API Array lexsort(const std::vector<Array> &keys, std::int64_t axis = -1);
/// `sort` along the last axis, as complex numbers.
TNP_API Array sort_complex(const Array &a);
/// An order in which the elements at `kth` are where `sort` puts them, with none larger before them
/// and none smaller after. It is the sorted one.
TNP_API Array partition(const Array &a, const Numbers &kth, std::optional<std::int64_t> axis = -1);
/// The positions that `partition` takes its elements from.
TNP_API Array argpartition(const Array &a, const Numbers &kth,
                           std::optional<std::int64_t> axis = -1);

} // namespace tnp
