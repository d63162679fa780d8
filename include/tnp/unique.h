// The distinct elements of an array, in ascending order.
#pragma once

#include "tnp/array.h"

#include <optional>
#include <tuple>

namespace tnp {

/// The keywords of `unique` and its relatives.
struct UniqueOptions {
  /// Compares whole slices along this axis.
  std::optional<std::int64_t> axis = std::nullopt;
  /// Whether all NaNs count as one. By default they do for `unique` alone.
  std::optional<bool> equal_nan = std::nullopt;
  /// A number of results to cut or pad to, so that their shape is static.
  std::optional<std::int64_t> size = std::nullopt;
  /// What it pads with; by default, the first result.
  std::optional<Array> fill_value = std::nullopt;
};

/// The distinct elements, and how they relate to the array.
struct UniqueAllResult {
  Array values;
  /// Where each first occurs.
  Array indices;
  /// Which of them each element of the array is.
  Array inverse_indices;
  /// How often each occurs.
  Array counts;

  auto leaves() { return std::tie(values, indices, inverse_indices, counts); }
};

/// What `unique_counts` gives.
struct UniqueCountsResult {
  Array values, counts;
  auto leaves() { return std::tie(values, counts); }
};

/// What `unique_inverse` gives.
struct UniqueInverseResult {
  Array values, inverse_indices;
  auto leaves() { return std::tie(values, inverse_indices); }
};

namespace detail {
/// Without `positions` it leaves out both kinds of indices, which are the slow part.
TNP_API UniqueAllResult unique(const Array &ar, const UniqueOptions &options, bool positions);
} // namespace detail

/// The distinct elements.
TNP_API Array unique(const Array &ar, const UniqueOptions &options = {});
/// The distinct elements, each NaN among them, with their indices, the inverse and their counts.
TNP_API UniqueAllResult unique_all(const Array &x, const UniqueOptions &options = {});
/// The values of `unique_all`.
TNP_API Array unique_values(const Array &x, const UniqueOptions &options = {});
/// The values and the counts of `unique_all`.
TNP_API UniqueCountsResult unique_counts(const Array &x, const UniqueOptions &options = {});
/// The values and the inverse indices of `unique_all`.
TNP_API UniqueInverseResult unique_inverse(const Array &x, const UniqueOptions &options = {});

} // namespace tnp
