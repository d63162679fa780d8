// Functions that combine the elements along some axes.
#pragma once

#include "tnp/array.h"

#include <optional>

namespace tnp {

/// The keywords of a reduction.
struct ReduceOptions {
  /// Leaves each reduced axis in place, with extent 1.
  bool keepdims = false;
};

/// The keywords of `sum`, `prod` and `mean`.
struct AccumulateOptions {
  /// The dtype that the elements are combined in, and that the result has.
  std::optional<DType> dtype = std::nullopt;
  /// Leaves each reduced axis in place, with extent 1.
  bool keepdims = false;
};

/// The sum, in int64 for bools and integers. Its rounding error does not grow with the length.
TNP_API Array sum(const Array &a, const Axes &axis = std::nullopt, AccumulateOptions options = {});
/// The product, in int64 for bools and integers.
TNP_API Array prod(const Array &a, const Axes &axis = std::nullopt, AccumulateOptions options = {});
/// The average, in float64 for bools and integers.
TNP_API Array mean(const Array &a, const Axes &axis = std::nullopt, AccumulateOptions options = {});
/// The largest element, or NaN if there is one. Ties share the gradient evenly.
TNP_API Array max(const Array &a, const Axes &axis = std::nullopt, ReduceOptions options = {});
/// The smallest element, or NaN if there is one. Ties share the gradient evenly.
TNP_API Array min(const Array &a, const Axes &axis = std::nullopt, ReduceOptions options = {});
/// Whether no element is zero.
TNP_API Array all(const Array &a, const Axes &axis = std::nullopt, ReduceOptions options = {});
/// Whether some element is not zero.
TNP_API Array any(const Array &a, const Axes &axis = std::nullopt, ReduceOptions options = {});

/// The position of the first largest element or the first NaN; in `ravel(a)` without an axis.
TNP_API Array argmax(const Array &a, std::optional<std::int64_t> axis = {},
                     ReduceOptions options = {});
/// The position of the first smallest element or the first NaN; in `ravel(a)` without an axis.
TNP_API Array argmin(const Array &a, std::optional<std::int64_t> axis = {},
                     ReduceOptions options = {});

/// The running sum along `axis`, or along `ravel(a)`; in int64 for bools and integers.
TNP_API Array cumsum(const Array &a, std::optional<std::int64_t> axis = {},
                     std::optional<DType> dtype = {});
/// The running product, likewise.
TNP_API Array cumprod(const Array &a, std::optional<std::int64_t> axis = {},
                      std::optional<DType> dtype = {});

} // namespace tnp
