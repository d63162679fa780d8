// Running totals, and differences.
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
/// The keywords of `diff`: what to put before and after the array first.
struct DiffOptions {
  std::optional<Array> prepend = std::nullopt, append = std::nullopt;
};

/// Each element less the one before it along `axis`, `n` times over. Bools tell whether they
/// differ.
TNP_API Array diff(const Array &a, std::int64_t n = 1, std::int64_t axis = -1,
                   const DiffOptions &options = {});
/// `diff` of the flattened array, between `to_begin` and `to_end`.
TNP_API Array ediff1d(const Array &ary, const std::optional<Array> &to_end = {},
                      const std::optional<Array> &to_begin = {});

} // namespace tnp
