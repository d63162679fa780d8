// Probabilities and their logarithms, without overflow.
#include "NumPy/Special/Formulas.h"

namespace tnp::special {

static Array widened(const Array &x) {
  return core::isHalf(x.dtype()) ? astype(x, float32) : asInexact(x);
}

/// exp(-|x|)
static Array decay(const Array &x) { return exp(where(x < 0, x, -x)); }

static Array logistic(const Array &x) {
  constexpr auto body = [](const Array &a) {
    const Array small = decay(a);
    return where(a < 0, small, 1) / (1 + small);
  };
  return composite<body>("expit", requireReal("expit", x.dtype()), x.dtype(), x);
}

/// The derivative of this formula would cancel near 0, so it has a rule too.
static Array slopeOfLogistic(const Array &x) {
  constexpr auto value = [](const Array &a) {
    const Array small = decay(a);
    return small / square(1 + small);
  };
  constexpr auto slope = [](const Array &a, const Array &y) { return -y * tanh(a / 2); };
  return withSlope<value, slope>("expit", widened(x));
}

Array expit(const Array &x) {
  constexpr auto slope = [](const Array &a, const Array &) { return slopeOfLogistic(a); };
  return withSlope<logistic, slope>("expit", x);
}

Array logit(const Array &x) {
  constexpr auto body = [](const Array &p) {
    const Array isLow = p < 0.25, low = where(isLow, p, 0.25);
    return where(isLow, log(low / (1 - low)), 2 * arctanh(2 * where(isLow, 0.25, p) - 1));
  };
  return inFloat64<body>("logit", x);
}

/// `y`; or 1, where `x` is 0 and the logarithm of `y` is not finite.
static Array safeBeside(const Array &x, const Array &y) {
  return where((x == 0) & ((real(y) <= 0) | isinf(y)), 1, y);
}

Array xlogy(const Array &x, const Array &y) {
  constexpr auto body = [](const Array &a, const Array &b) { return a * log(safeBeside(a, b)); };
  // The quotient stays in range where powers of 1 / y do not, as in an entropy.
  constexpr auto tangent = [](const Array &a, const Array &b, const Array &da, const Array &db,
                              const Array &) {
    const Array safe = safeBeside(a, b);
    return da * log(safe) + db * (a / safe);
  };
  return compositeWithTangent<body, tangent>("xlogy", orFloat64(resultType("xlogy", x, y)), x, y);
}

//===--- Sums of exponentials ---===//

/// What to take off `x` so that no exponential overflows. It keeps the reduced axes.
static Array peakOf(const Array &x, const Axes &axis) {
  const Array peak = stop_gradient(max(real(x), axis, {.keepdims = true, .initial = -inf}));
  return where(isinf(peak), 0, peak);
}

/// Whether a term has most of its sum. The derivatives of such a share s hold 1 - s, which cancels.
/// A shift of all terms changes no share, so they take the others relative to this one instead.
static Array isDominant(const Array &shares) {
  return iscomplexobj(shares) ? zeros_like(shares, bool_) : shares > 0.75;
}

static Array tangentOfLogShares(const Array &shares, const Array &peak, const Array &d) {
  const Array isFixed = isDominant(shares);
  const Array relative = where(isFixed, 0, d - sumLike(peak, where(isFixed, d, 0)));
  return relative - sumLike(peak, shares * relative);
}

/// Terms that are all -inf have a sum of 0. Their shares are NaN, or with `ZeroIfEmpty` 0.
template <bool ZeroIfEmpty = false> static Array sharesOf(const Array &x, const Array &peak) {
  constexpr auto value = [](const Array &a, const Array &top) {
    constexpr auto body = [](const Array &term, const Array &largest) {
      return exp(term - largest);
    };
    const Array terms = composite<body>("softmax", a.dtype(), a.dtype(), a, top);
    const Array total = sumLike(top, terms);
    return terms / (ZeroIfEmpty && !iscomplexobj(a) ? where(total == 0, 1, total) : total);
  };
  constexpr auto tangent = [](const Array &, const Array &top, const Array &d, const Array &,
                              const Array &y) { return y * tangentOfLogShares(y, top, d); };
  return withTangent<value, tangent>(x, peak);
}

/// The terms that are 1 are counted apart, so that the others are not rounded away.
static Array logOfSum(const Array &x, const Array &peak) {
  constexpr auto lessOnes = [](const Array &gap) {
    return exp(gap) - astype(gap == 0, gap.dtype());
  };
  const Array gaps = x - peak;
  const Array others = sumLike(peak, composite<lessOnes>("logsumexp", x.dtype(), x.dtype(), gaps));
  return log1p(others + astype(sumLike(peak, gaps == 0) - 1, x.dtype())) + peak;
}

/// The logarithm of the magnitude, and the sign. `a` and `b` have one shape and dtype.
static std::pair<Array, Array> weightedLogOfSum(const Array &a, const Array &b, const Axes &axis) {
  // The weights have a say in which term is the largest, and its exponent is taken off the others.
  const Array sizes = stop_gradient(where(b == 0, -inf, real(a) + log(abs(b))));
  const Array isLargest = sizes == max(sizes, axis, {.keepdims = true, .initial = -inf});
  const Array peak = peakOf(where(isLargest & (b != 0), a, -inf), axis);
  const Array isFixed = isDominant(astype(softmax(sizes, axis), a.dtype()));
  const Array shift = where(sumLike(peak, isFixed) > 0, sumLike(peak, where(isFixed, a, 0)), peak);
  const Array gaps = where(isFixed, 0, a - shift);

  // An exponential may be out of range where its term is not, so it comes in two halves. Those of
  // a term without weight must stay finite.
  const double limit = 1.5 * std::log(finfo(a.dtype()).max);
  const Array half = exp(where((b == 0) & ~(real(gaps) < limit), limit, gaps) / 2);
  const Array terms = b * half * half;
  const Array whole = sumLike(peak, where(gaps == 0, terms, 0)),
              rest = sumLike(peak, where(gaps == 0, 0, terms)), phase = sign(whole + rest);

  // A sum near 1 would round its small terms away.
  const Array excess = real(whole * conjugated(phase)) - 1 + real(rest * conjugated(phase));
  const Array isNearOne = abs(excess) < 0.5;
  // Exponents that are all -inf have a gradient of 0, as they do without weights.
  const Array size = abs(whole + rest),
              isEmpty = all(a == -inf, axis, {.keepdims = true}) & (size == 0);
  const Array logarithm = where(isEmpty, -inf, log(where(isEmpty, 1, size)));
  return {where(isNearOne, log1p(where(isNearOne, excess, 0)), logarithm) + real(shift), phase};
}

static Array finished(const Array &kept, const Array &a, const Axes &axis,
                      const LogSumOptions &options) {
  const DType dtype = orFloat64(resultType("logsumexp", asarray(a), options.b.value_or(a)));
  return astype(options.keepdims ? kept : squeeze(kept, axis),
                iscomplexobj(kept) ? dtype : core::realOf(dtype));
}

Array logsumexp(const Array &a, const Axes &axis, const LogSumOptions &options) {
  const Formula formula(a);
  return asOneOperation("logsumexp", [&] {
    if (options.b) {
      const auto [logarithm, sign] = signed_logsumexp(a, axis, options);
      return logarithm + log(where(sign == 0, 1, sign));
    }
    constexpr auto tangent = [](const Array &x, const Array &peak, const Array &d, const Array &,
                                const Array &) {
      return sumLike(peak, sharesOf</*ZeroIfEmpty=*/true>(x, peak) * d);
    };
    const Array x = atleast_1d(widened(a));
    return finished(withTangent<logOfSum, tangent>(x, peakOf(x, axis)), a, axis, options);
  });
}

std::pair<Array, Array> signed_logsumexp(const Array &a, const Axes &axis,
                                         const LogSumOptions &options) {
  const Formula formula(a);
  return asOneOperation("logsumexp", [&]() -> std::pair<Array, Array> {
    const Array x = atleast_1d(widened(a)), weights = options.b.value_or(1);
    const Spec spec{broadcastShapes("logsumexp", x.shape(), weights.shape()),
                    resultType("logsumexp", x, weights)};
    const auto [logarithm, sign] =
        weightedLogOfSum(conform("logsumexp", x, spec), conform("logsumexp", weights, spec), axis);
    return {finished(logarithm, a, axis, options), finished(sign, a, axis, options)};
  });
}

Array softmax(const Array &x, const Axes &axis) {
  const Formula formula(x);
  return asOneOperation("softmax", [&] {
    const Array wide = widened(x);
    return astype(sharesOf(wide, peakOf(wide, axis)), orFloat64(x.dtype()));
  });
}

Array log_softmax(const Array &x, const Axes &axis) {
  constexpr auto value = [](const Array &a, const Array &peak) {
    const Array gaps = a - peak;
    return gaps - log(sumLike(peak, exp(gaps)));
  };
  constexpr auto tangent = [](const Array &a, const Array &peak, const Array &d, const Array &,
                              const Array &) {
    return tangentOfLogShares(sharesOf(a, peak), peak, d);
  };
  const Formula formula(x);
  return asOneOperation("log_softmax", [&] {
    const Array wide = widened(x);
    return astype(withTangent<value, tangent>(wide, peakOf(wide, axis)), orFloat64(x.dtype()));
  });
}

} // namespace tnp::special
