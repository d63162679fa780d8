// SciPy's special functions, for real numbers. Bools and integers give float64.
#pragma once

#include "tnp/array.h"

#include <optional>
#include <utility>

namespace tnp::special {

/// The error function.
TNP_API Array erf(const Array &x);
/// `1 - erf(x)`, accurate for large `x`.
TNP_API Array erfc(const Array &x);
/// The inverse of `erf`.
TNP_API Array erfinv(const Array &x);
/// The probability that a standard normal variable is below `x`.
TNP_API Array ndtr(const Array &x);
/// The inverse of `ndtr`.
TNP_API Array ndtri(const Array &x);

/// The logarithm of the magnitude of the gamma function.
TNP_API Array gammaln(const Array &x);
/// The derivative of `gammaln`.
TNP_API Array digamma(const Array &x);
/// The logarithm of the multivariate gamma function in `d` dimensions.
TNP_API Array multigammaln(const Array &a, std::int64_t d);

/// `1 / (1 + exp(-x))`
TNP_API Array expit(const Array &x);
/// The inverse of `expit`.
TNP_API Array logit(const Array &x);
/// `x * log(y)`, which is 0 where `x` is.
TNP_API Array xlogy(const Array &x, const Array &y);

/// The keywords of `logsumexp`.
struct LogSumOptions {
  /// A factor for each exponential.
  std::optional<Array> b = std::nullopt;
  bool keepdims = false;
};

/// `log(sum(exp(a)))`, without overflow.
TNP_API Array logsumexp(const Array &a, const Axes &axis = std::nullopt,
                        const LogSumOptions &options = {});
/// `logsumexp` of the sum's magnitude, and its sign.
TNP_API std::pair<Array, Array> signed_logsumexp(const Array &a, const Axes &axis = std::nullopt,
                                                 const LogSumOptions &options = {});
/// `exp(x)`, scaled to sum to 1 along `axis`; along all, by default.
TNP_API Array softmax(const Array &x, const Axes &axis = std::nullopt);
/// The logarithm of `softmax`, without underflow.
TNP_API Array log_softmax(const Array &x, const Axes &axis = std::nullopt);

} // namespace tnp::special
