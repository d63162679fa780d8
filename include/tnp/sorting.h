// Sorting. NaN comes last.
#pragma once

#include "tnp/array.h"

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

} // namespace tnp
