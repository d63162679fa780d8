// Medians and quantiles along some axes; along all, by default.
#pragma once

#include "tnp/numbers.h"
#include "tnp/reductions.h"

#include <string>

namespace tnp {

/// The middle element, or the mean of the two; NaN if there is one.
TNP_API Array median(const Array &a, const Axes &axis = std::nullopt, ReduceOptions options = {});
/// `median`, without the NaNs.
TNP_API Array nanmedian(const Array &a, const Axes &axis = std::nullopt,
                        ReduceOptions options = {});

/// The keywords of `quantile` and `percentile`.
struct QuantileOptions {
  /// Any of NumPy's thirteen, such as "lower", "nearest", "hazen" and "inverted_cdf".
  std::string method = "linear";
  bool keepdims = false;
  /// For "inverted_cdf", with the shape of the array or of its reduced axes.
  std::optional<Array> weights = std::nullopt;
};

/// The value that the fraction `q` of the elements lie below. The axes of `q` come first.
TNP_API Array quantile(const Array &a, const Numbers &q, const Axes &axis = std::nullopt,
                       const QuantileOptions &options = {});
/// `quantile`, without the NaNs.
TNP_API Array nanquantile(const Array &a, const Numbers &q, const Axes &axis = std::nullopt,
                          const QuantileOptions &options = {});
/// `quantile` for `q` from 0 to 100.
TNP_API Array percentile(const Array &a, const Numbers &q, const Axes &axis = std::nullopt,
                         const QuantileOptions &options = {});
/// `percentile`, without the NaNs.
TNP_API Array nanpercentile(const Array &a, const Numbers &q, const Axes &axis = std::nullopt,
                            const QuantileOptions &options = {});

} // namespace tnp
