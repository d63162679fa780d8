// Slopes, integrals and values of a function that is known at some points.
#pragma once

#include "tnp/array.h"

#include <optional>

namespace tnp {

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

/// The keywords of `gradient`.
struct FiniteDifferenceOptions {
  Axes axis = std::nullopt;
  /// The order of the differences at the ends: 1 or 2.
  std::int64_t edge_order = 1;
};

/// The central differences along each axis. `spacing` has a step or the coordinates for each, or
/// one step for all.
TNP_API std::vector<Array> gradient(const Array &f, const std::vector<Array> &spacing = {},
                                    const FiniteDifferenceOptions &options = {});
/// The integral along `axis` by the trapezoidal rule, for points that are at `x` or else `dx`
/// apart.
TNP_API Array trapezoid(const Array &y, const std::optional<Array> &x = {}, const Array &dx = 1.0,
                        std::int64_t axis = -1);

/// The keywords of `interp`.
struct InterpOptions {
  /// The values before the first point and after the last; by default, theirs.
  std::optional<Array> left = std::nullopt, right = std::nullopt;
  /// Makes the function periodic. The points then need no order.
  std::optional<Array> period = std::nullopt;
};

/// At `x`, the straight lines through the points `(xp, fp)`, which are in ascending order.
TNP_API Array interp(const Array &x, const Array &xp, const Array &fp,
                     const InterpOptions &options = {});

} // namespace tnp
