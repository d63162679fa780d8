// Probabilities and their logarithms, without overflow.
#include "NumPy/Special/Formulas.h"

namespace tnp::special {

Array expit(const Array &x) {
  constexpr auto body = [](const Array &a) {
    const Array small = exp(where(a < 0, a, -a));
    return where(a < 0, small, 1) / (1 + small);
  };
  const DType dtype = requireReal("expit", orFloat64(x.dtype()));
  return composite<body>("expit", dtype, dtype, x);
}

Array logit(const Array &x) {
  constexpr auto body = [](const Array &p) {
    const Array isLow = p < 0.25, low = where(isLow, p, 0.25);
    return where(isLow, log(low / (1 - low)), 2 * arctanh(2 * where(isLow, 0.25, p) - 1));
  };
  return inFloat64<body>("logit", x);
}

Array xlogy(const Array &x, const Array &y) {
  constexpr auto body = [](const Array &a, const Array &b) {
    return a * log(where((a == 0) & ((real(b) <= 0) | isinf(b)), 1, b));
  };
  const DType dtype = orFloat64(resultType("xlogy", x, y));
  return composite<body>("xlogy", dtype, dtype, x, y);
}

static Array widened(const Array &x) {
  return core::isHalf(x.dtype()) ? astype(x, float32) : asInexact(x);
}

/// What to take off `x` so that no exponential overflows.
static Array peakOf(const Array &x, const Axes &axis) {
  const Array peak = stop_gradient(max(real(x), axis, {.keepdims = true, .initial = -inf}));
  return where(isinf(peak), 0, peak);
}

/// The logarithm of the sum of the exponentials. The terms that are 1 are counted apart, so that
/// the others are not rounded away.
static Array logOfSum(const Array &gaps, const Axes &axis) {
  constexpr auto lessOnes = [](const Array &gap) {
    return exp(gap) - astype(gap == 0, gap.dtype());
  };
  const Array others = sum(composite<lessOnes>("logsumexp", gaps.dtype(), gaps.dtype(), gaps), axis,
                           {.keepdims = true});
  return log1p(others + astype(count_nonzero(gaps == 0, axis, {true}) - 1, gaps.dtype()));
}

/// The logarithm of the magnitude, and the sign.
static std::pair<Array, Array> weightedLogOfSum(const Array &a, const Array &b, const Axes &axis) {
  // A term without weight must not decide the peak, nor overflow.
  constexpr double kLargestGap = 80;
  const Array peak = peakOf(where(b == 0, -inf, a), axis), gaps = a - peak;
  const Array total = sum(b * exp(where((b == 0) & ~(real(gaps) < kLargestGap), 0, gaps)), axis,
                          {.keepdims = true});
  return {log(abs(total)) + peak, sign(total)};
}

static Array finished(const Array &kept, const Array &a, const Axes &axis,
                      const LogSumOptions &options) {
  const DType dtype = orFloat64(resultType("logsumexp", asarray(a), options.b.value_or(a)));
  return astype(options.keepdims ? kept : squeeze(kept, axis),
                iscomplexobj(kept) ? dtype : core::realOf(dtype));
}

Array logsumexp(const Array &a, const Axes &axis, const LogSumOptions &options) {
  const Formula formula(a);
  if (options.b) {
    const auto [logarithm, sign] = signed_logsumexp(a, axis, options);
    return logarithm + log(where(sign == 0, 1, sign));
  }
  const Array x = atleast_1d(widened(a)), peak = peakOf(x, axis);
  return finished(logOfSum(x - peak, axis) + peak, a, axis, options);
}

std::pair<Array, Array> signed_logsumexp(const Array &a, const Axes &axis,
                                         const LogSumOptions &options) {
  const Formula formula(a);
  const auto [logarithm, sign] =
      weightedLogOfSum(atleast_1d(widened(a)), options.b.value_or(1), axis);
  return {finished(logarithm, a, axis, options), finished(sign, a, axis, options)};
}

Array softmax(const Array &x, const Axes &axis) {
  constexpr auto body = [](const Array &a, const Array &peak) { return exp(a - peak); };
  const Formula formula(x);
  const Array wide = widened(x), terms = composite<body>("softmax", wide.dtype(), wide.dtype(),
                                                         wide, peakOf(wide, axis));
  return astype(terms / sum(terms, axis, {.keepdims = true}), orFloat64(x.dtype()));
}

Array log_softmax(const Array &x, const Axes &axis) {
  const Formula formula(x);
  const Array wide = widened(x), gaps = wide - peakOf(wide, axis);
  return astype(gaps - log(sum(exp(gaps), axis, {.keepdims = true})), orFloat64(x.dtype()));
}

} // namespace tnp::special
