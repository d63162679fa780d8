// Running totals.
#pragma once

#include "tnp/array.h"

#include <optional>

namespace tnp {

/// The running sum along `axis`, or along `ravel(a)`; in 64 bits for bools and integers.
TNP_API Array cumsum(const Array &a, std::optional<std::int64_t> axis = {},
                     std::optional<DType> dtype = {});
/// The running product along `axis`, or along `ravel(a)`; in 64 bits for bools and integers.
TNP_API Array cumprod(const Array &a, std::optional<std::int64_t> axis = {},
                      std::optional<DType> dtype = {});
/// `cumsum`, with NaN as 0.
TNP_API Array nancumsum(const Array &a, std::optional<std::int64_t> axis = {},
                        std::optional<DType> dtype = {});
/// `cumprod`, with NaN as 1.
TNP_API Array nancumprod(const Array &a, std::optional<std::int64_t> axis = {},
                         std::optional<DType> dtype = {});

/// The keywords of `cumulative_sum` and `cumulative_prod`.
struct CumulativeOptions {
  /// It can be left out for a vector.
  std::optional<std::int64_t> axis = std::nullopt;
  std::optional<DType> dtype = std::nullopt;
  /// Puts the result for no elements first.
  bool include_initial = false;
};

/// `cumsum`, as the array API standard has it.
TNP_API Array cumulative_sum(const Array &x, const CumulativeOptions &options = {});
/// `cumprod`, as the array API standard has it.
TNP_API Array cumulative_prod(const Array &x, const CumulativeOptions &options = {});
} // namespace tnp
