// Averages and spreads. The keywords are those of reductions.h.
#pragma once

#include "tnp/array.h"
#include "tnp/reductions.h"

namespace tnp {

/// The keywords of `mean`.
struct MeanOptions {
  std::optional<DType> dtype = std::nullopt;
  bool keepdims = false;
  std::optional<Array> where = std::nullopt;
};

/// The keywords of `var` and `std`.
struct VarianceOptions {
  std::optional<DType> dtype = std::nullopt;
  /// What is taken off the number of elements before dividing by it.
  double ddof = 0;
  bool keepdims = false;
  std::optional<Array> where = std::nullopt;
};

/// The average; in float64 for bools and integers.
TNP_API Array mean(const Array &a, const Axes &axis = std::nullopt,
                   const MeanOptions &options = {});
/// `mean`, without the NaNs.
TNP_API Array nanmean(const Array &a, const Axes &axis = std::nullopt,
                      const MeanOptions &options = {});
/// The average squared distance from the mean.
TNP_API Array var(const Array &a, const Axes &axis = std::nullopt,
                  const VarianceOptions &options = {});
/// The square root of `var`.
TNP_API Array std(const Array &a, const Axes &axis = std::nullopt,
                  const VarianceOptions &options = {});
namespace detail {
/// The average, and the sum of the weights.
TNP_API std::pair<Array, Array> average(const Array &a, const Axes &axis,
                                        const std::optional<Array> &weights, bool keepdims);
} // namespace detail

/// `mean`, with `weights` of the shape of `a` or of its reduced axes.
TNP_API Array average(const Array &a, const Axes &axis = std::nullopt,
                      const std::optional<Array> &weights = {}, ReduceOptions options = {});

/// `var`, without the NaNs.
TNP_API Array nanvar(const Array &a, const Axes &axis = std::nullopt,
                     const VarianceOptions &options = {});
/// `std`, without the NaNs.
TNP_API Array nanstd(const Array &a, const Axes &axis = std::nullopt,
                     const VarianceOptions &options = {});

/// The keywords of `cov`.
struct CovarianceOptions {
  /// Whether the rows are the variables, and the columns their observations.
  bool rowvar = true;
  /// Makes `ddof` 0 by default, and not 1.
  bool bias = false;
  std::optional<std::int64_t> ddof = std::nullopt;
  /// How often each observation was made, and how much it counts.
  std::optional<Array> fweights = std::nullopt, aweights = std::nullopt;
  std::optional<DType> dtype = std::nullopt;
};

/// The covariance of each pair of the variables of `m` and `y`.
TNP_API Array cov(const Array &m, const std::optional<Array> &y = {},
                  const CovarianceOptions &options = {});

/// The keywords of `corrcoef`, which are those of `cov`.
struct CorrelationOptions {
  bool rowvar = true;
  std::optional<DType> dtype = std::nullopt;
};

/// Pearson's correlation of each pair of the variables of `x` and `y`.
TNP_API Array corrcoef(const Array &x, const std::optional<Array> &y = {},
                       CorrelationOptions options = {});

} // namespace tnp
