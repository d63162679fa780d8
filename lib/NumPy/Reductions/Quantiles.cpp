// Sorts the terms of each result, and reads between two of them.
#include "tnp/quantiles.h"

#include "NumPy/Reductions/Reduction.h"

namespace tnp {

using namespace numpy;

namespace {

/// An element of each row. The integers `places` broadcast with the rows.
Array pickFrom(const Array &rows, const Array &places) {
  const std::int64_t rank = std::max(rows.ndim(), places.ndim() + 1);
  return take_along_axis(withRank(rows, rank), withRank(expand_dims(places, -1), rank))(ellipsis,
                                                                                        0);
}

/// `rows`, or one NaN in the place of each if they are empty. That changes the dtype of integers.
Array withNanIfEmpty(const Array &rows) {
  const Extent length = rows.extent(-1);
  if (surely(isBelow(0, length)))
    return rows;
  if (core::isInexact(rows.dtype()))
    return where(Array(length) == 0, nan, nonEmpty(rows));
  if (!core::isComputed(length))
    return length > 0 ? nonEmpty(rows) : withNanIfEmpty(asInexact(rows));
  require(isBelow(0, length), "quantile: no integer can stand for that of no elements; use astype");
  return nonEmpty(rows);
}

/// The rows of a result that is a float. Unless they may be empty, integers stay exact for longer.
Array forFloatResult(const Array &rows) {
  return rows.extent(-1).is_static() ? rows : asInexact(rows);
}

class SortedRows {
public:
  SortedRows(const Array &rows, bool skipsNan)
      : rows(sort(withNanIfEmpty(rows))), skipsNan(skipsNan && core::isInexact(rows.dtype())) {}

  /// How many terms count in each row, as float64.
  Array count() const {
    return astype(skipsNan ? count_nonzero(rows == rows, -1) : asarray(Array(rows.extent(-1))),
                  float64);
  }

  /// `positions` are whole floats, which broadcast with the rows. They are clipped.
  Array at(const Array &positions) const {
    const Array found = pickFrom(rows, astype(maximum(minimum(positions, count() - 1), 0), int64));
    const Array last = lastOrZero(rows);
    return skipsNan ? found : where(isnan(last), last, found);
  }

private:
  Array rows;
  bool skipsNan;
};

/// One of Hyndman and Fan's definitions, or of NumPy's own.
struct Method {
  /// Where the fraction `q` of `n` terms lies, counted from 0.
  Array (*position)(const Array &n, const Array &q);
  bool interpolates;
};

Array evenly(const Array &n, const Array &q) { return (n - 1) * q; }

template <int Alpha, int Beta, int Divisor> Array continuous(const Array &n, const Array &q) {
  constexpr double kAlpha = 1.0 * Alpha / Divisor, kBeta = 1.0 * Beta / Divisor;
  return n * q + (kAlpha + q * (1 - kAlpha - kBeta)) - 1;
}

Method methodCalled(std::string_view function, std::string_view name) {
  using A = const Array &;
  static constexpr auto kMethods = std::to_array<std::pair<std::string_view, Method>>({
      {"linear", {evenly, true}},
      {"lower", {[](A n, A q) { return floor(evenly(n, q)); }, false}},
      {"higher", {[](A n, A q) { return ceil(evenly(n, q)); }, false}},
      {"nearest", {[](A n, A q) { return rint(evenly(n, q)); }, false}},
      {"midpoint", {[](A n, A q) { return (floor(evenly(n, q)) + ceil(evenly(n, q))) / 2; }, true}},
      {"inverted_cdf", {[](A n, A q) { return ceil(n * q) - 1; }, false}},
      {"averaged_inverted_cdf",
       {[](A n, A q) { return (floor(n * q) + ceil(n * q) - 1) / 2; }, true}},
      {"closest_observation", {[](A n, A q) { return rint(n * q) - 1; }, false}},
      {"interpolated_inverted_cdf", {continuous<0, 1, 1>, true}},
      {"hazen", {continuous<1, 1, 2>, true}},
      {"weibull", {continuous<0, 0, 1>, true}},
      {"median_unbiased", {continuous<1, 1, 3>, true}},
      {"normal_unbiased", {continuous<3, 3, 8>, true}},
  });
  std::array<std::string_view, kMethods.size()> names;
  std::ranges::copy(kMethods | std::views::keys, names.begin());
  return kMethods[pickOption(function, "the method", name, names)].second;
}

/// Exact at both ends.
Array between(const Array &low, const Array &high, const Array &t) {
  return where(t < 0.5, low + (high - low) * t, high - (high - low) * (1 - t));
}

/// The first term at which the weights add up to `q` of their sum.
Array weightedPosition(std::string_view function, const Array &rows, Array weights, const Array &q,
                       bool skipsNan) {
  check(weights >= 0, std::string(function) + ": a weight cannot be negative");
  if (!surelyEmpty(rows.shape()))
    check(any(weights > 0, -1) | (Array(rows.extent(-1)) == 0),
          std::string(function) + ": the weights cannot all be zero");
  if (skipsNan)
    weights = where(isnan(rows), 0, weights);
  const Array totals = cumsum(take_along_axis(weights, argsort(rows)), -1);
  const Array shares = asarray(totals / totals(ellipsis, slice(-1, {})), q.dtype());
  const auto isPassed = [](const Array &share, const Array &fraction) {
    return (share < fraction) | (share == 0);
  };
  if (!shares.extent(-1).is_static())
    return astype(count_nonzero(isPassed(shares, expand_dims(q, -1)), -1), float64);
  // A binary search in each row.
  Array passed = zeros(q.shape(), int64);
  for (std::int64_t left = shares.shape().back() + 1; left > 1; left -= left / 2) {
    const Array share = pickFrom(shares, passed + (left / 2 - 1));
    passed = where(isPassed(share, q), passed + left / 2, passed);
  }
  return astype(passed, float64);
}

/// Positions round as `q` did, so that a float32 0.7 of 10 steps is 7 and not a little less. That
/// takes a dtype which can count the terms.
DType positionType(const Array &q, Extent count) {
  if (!core::isFloat(q.dtype()) || q.is_weak())
    return float64;
  const auto most = static_cast<std::int64_t>(1 / finfo(q.dtype()).eps);
  const bool counts = core::isComputed(count) ? surely(isAtMost(count, most)) : count <= most;
  return counts ? q.dtype() : float64;
}

Array quantileOf(std::string_view function, const Array &a, const Array &q, int whole,
                 const Axes &axis, const QuantileOptions &options, bool skipsNan) {
  const Formula formula(a);
  return asOneOperation(function, [&] {
    requireReal(function, a.dtype());
    const Method method = methodCalled(function, options.method);
    const Reduction reduction(function, a, axis, options.keepdims);
    const Array rows = reduction.rowsOf(a);
    check((q >= 0) & (q <= whole), core::text(function, ": needs q from 0 to ", whole));
    const Array fractions =
        asarray(q, positionType(q, reduction.termCount()))
            .reshape(core::concat(q.shape(), core::repeated(1, rows.ndim() - 1))) /
        whole;
    const bool interpolates = method.interpolates && (whole != 1 || options.method != "linear" ||
                                                      core::isInexact(q.dtype()));
    const SortedRows sorted(interpolates ? forFloatResult(rows) : rows, skipsNan);
    if (options.weights) {
      if (options.method != "inverted_cdf")
        fail<ValueError>(function, ": only the method \"inverted_cdf\" takes weights");
      const Array weights = broadcast_to(
          alignWeights(function, a, axis, astype(*options.weights, float64)), a.shape());
      return sorted.at(
          weightedPosition(function, rows, reduction.rowsOf(weights), fractions, skipsNan));
    }
    const Array position =
        asarray(method.position(asarray(sorted.count(), fractions.dtype()), fractions), float64);
    if (!interpolates)
      return sorted.at(position);
    const DType dtype = resultType(function, asarray(a), q * 1.0);
    const Array below = floor(position);
    return composite<between>(function, dtype, dtype, sorted.at(below), sorted.at(below + 1),
                              position - below);
  });
}

Array medianOf(std::string_view function, const Array &a, const Axes &axis, bool keepdims,
               bool skipsNan) {
  const Formula formula(a);
  return asOneOperation(function, [&] {
    const Array rows = Reduction(function, a, axis, keepdims).rowsOf(a);
    if (surelyEmpty(rows.shape()))
      return mean(rows, -1);
    const SortedRows sorted(forFloatResult(rows), skipsNan);
    const Array middle = (sorted.count() - 1) / 2;
    const Array low = asInexact(sorted.at(floor(middle)));
    return where((middle == floor(middle)) | isnan(low), low,
                 mean(stack({low, asInexact(sorted.at(ceil(middle)))}), 0));
  });
}

} // namespace

Array median(const Array &a, const Axes &axis, ReduceOptions options) {
  return medianOf("median", a, axis, options.keepdims, false);
}

Array nanmedian(const Array &a, const Axes &axis, ReduceOptions options) {
  return medianOf("nanmedian", a, axis, options.keepdims, true);
}

Array quantile(const Array &a, const Numbers &q, const Axes &axis, const QuantileOptions &options) {
  return quantileOf("quantile", a, q, 1, axis, options, false);
}

Array nanquantile(const Array &a, const Numbers &q, const Axes &axis,
                  const QuantileOptions &options) {
  return quantileOf("nanquantile", a, q, 1, axis, options, true);
}

Array percentile(const Array &a, const Numbers &q, const Axes &axis,
                 const QuantileOptions &options) {
  return quantileOf("percentile", a, q, 100, axis, options, false);
}

Array nanpercentile(const Array &a, const Numbers &q, const Axes &axis,
                    const QuantileOptions &options) {
  return quantileOf("nanpercentile", a, q, 100, axis, options, true);
}

} // namespace tnp
