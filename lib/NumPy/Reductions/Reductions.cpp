// Functions that combine the elements along some axes.
#include "tnp/reductions.h"

#include "NumPy/Library.h"
#include "NumPy/Reductions/Reduction.h"
#include "NumPy/Special/Formulas.h"

namespace tnp {

using namespace numpy;

Array sum(const Array &a, const Axes &axis, const AccumulateOptions &options) {
  return Reduction("sum", a, axis, options.keepdims)
      .combine(Combiner::Sum, accumulatorFor(a, options.dtype), options.initial, options.where);
}

/// The product of each of the `rows`, from left to right.
static Array productInOrder(Array rows, const std::optional<Array> &initial) {
  if (initial)
    rows = concatenate(
        {full(withExtent(rows.shape(), rows.ndim() - 1, 1), *initial, rows.dtype()), rows}, -1);
  return lastOrZero(cumprod(stop_gradient(rows), -1));
}

// Lanes and threads each multiply some of the factors, and may overflow or underflow where NumPy's
// running product does not. That leaves a zero, an infinity or a NaN, so only those are redone.
Array prod(const Array &a, const Axes &axis, const AccumulateOptions &options) {
  const Reduction reduction("prod", a, axis, options.keepdims);
  const DType dtype = accumulatorFor(a, options.dtype);
  Array reordered = reduction.combine(Combiner::Prod, dtype, options.initial, options.where);
  if (!core::isInexact(dtype) || surelyEmpty(a.shape()) ||
      surely(isAtMost(reduction.termCount() + (options.initial ? 1 : 0), 2)))
    return reordered;
  const Formula formula(a);
  return asOneOperation("prod", [&] {
    constexpr auto isOutOfRange = [](const Array &x) { return (x == 0) | ~isfinite(x); };
    Array fast = stop_gradient(reordered),
          isSuspect = composite<isOutOfRange>("prod", dtype, bool_, fast);
    const Array isAnySuspect = any(isSuspect);
    const std::optional<Array> known = tracing::knownValueOf(isAnySuspect);
    if (known && !*known)
      return reordered;
    const auto redone = [&] {
      const Array factors =
          asarray(options.where ? where(*options.where, a, ones({}, a.dtype())) : a, dtype);
      return where(isSuspect, productInOrder(reduction.rowsOf(factors), options.initial), fast);
    };
    // The derivative of the reduction stays in range by itself.
    constexpr auto first = [](const Array &value, const Array &) { return value; };
    constexpr auto tangent = [](const Array &, const Array &, const Array &, const Array &d,
                                const Array &) { return d; };
    return special::withTangent<first, tangent>(
        known ? redone() : cond(isAnySuspect, redone, [&] { return fast; }), reordered);
  });
}

Array nansum(const Array &a, const Axes &axis, const AccumulateOptions &options) {
  return sum(withoutNan(a, 0), axis, options);
}

Array nanprod(const Array &a, const Axes &axis, const AccumulateOptions &options) {
  return prod(withoutNan(a, 1), axis, options);
}

static Array extreme(std::string_view function, Combiner combiner, const Array &a, const Axes &axis,
                     const ExtremeOptions &options) {
  const Reduction reduction(function, a, axis, options.keepdims);
  if (!options.initial && options.where)
    fail<ValueError>(function, ": needs an initial value together with where");
  if (!options.initial)
    reduction.requireTerms();
  return reduction.combine(combiner, a.dtype(), options.initial, options.where);
}

Array max(const Array &a, const Axes &axis, const ExtremeOptions &options) {
  return extreme("max", Combiner::Max, a, axis, options);
}

Array min(const Array &a, const Axes &axis, const ExtremeOptions &options) {
  return extreme("min", Combiner::Min, a, axis, options);
}

Array ptp(const Array &a, const Axes &axis, ReduceOptions options) {
  return max(a, axis, {options.keepdims}) - min(a, axis, {options.keepdims});
}

Array all(const Array &a, const Axes &axis, const LogicOptions &options) {
  return Reduction("all", a, axis, options.keepdims)
      .combine(Combiner::Min, bool_, {}, options.where);
}

Array any(const Array &a, const Axes &axis, const LogicOptions &options) {
  return Reduction("any", a, axis, options.keepdims)
      .combine(Combiner::Max, bool_, {}, options.where);
}

Array count_nonzero(const Array &a, const Axes &axis, ReduceOptions options) {
  const Array flags = asarray(a, bool_);
  const Reduction reduction("count_nonzero", flags, axis, options.keepdims);
  // Narrow counts fill more lanes, which pays for a cast only if there are many.
  constexpr double kMany = 1000;
  if (estimatedCount(a.shape()) > kMany &&
      surely(isAtMost(reduction.termCount(), std::numeric_limits<std::int32_t>::max())))
    return astype(reduction.combine(Combiner::Sum, int32), int64);
  return reduction.combine(Combiner::Sum, int64);
}

Array argmax(const Array &a, std::optional<std::int64_t> axis, ReduceOptions options) {
  return Reduction("argmax", a, axis, options.keepdims).position(Combiner::Max);
}

Array argmin(const Array &a, std::optional<std::int64_t> axis, ReduceOptions options) {
  return Reduction("argmin", a, axis, options.keepdims).position(Combiner::Min);
}

static Array extremeOfNumbers(std::string_view function, Combiner combiner, const Array &a,
                              const Axes &axis, const ExtremeOptions &options) {
  if (!core::isInexact(a.dtype()))
    return extreme(function, combiner, a, axis, options);
  const Array found = extreme(function, combiner,
                              withoutNan(a, core::identityOf(combiner, a.dtype())), axis, options);
  return options.initial ? found : where(all(isnan(a), axis, {options.keepdims}), nan, found);
}

Array nanmax(const Array &a, const Axes &axis, const ExtremeOptions &options) {
  return extremeOfNumbers("nanmax", Combiner::Max, a, axis, options);
}

Array nanmin(const Array &a, const Axes &axis, const ExtremeOptions &options) {
  return extremeOfNumbers("nanmin", Combiner::Min, a, axis, options);
}

static Array positionOfNumber(std::string_view function, Combiner combiner, const Array &a,
                              std::optional<std::int64_t> axis, bool keepdims) {
  const Axes axes = axis;
  const Array numbers = withoutNan(a, core::identityOf(combiner, a.dtype()));
  Array position = Reduction(function, numbers, axes, keepdims).position(combiner);
  if (core::isInexact(a.dtype()))
    check(any(~isnan(a), axes), std::string(function) + ": needs an element that is not NaN");
  return position;
}

Array nanargmax(const Array &a, std::optional<std::int64_t> axis, ReduceOptions options) {
  return positionOfNumber("nanargmax", Combiner::Max, a, axis, options.keepdims);
}

Array nanargmin(const Array &a, std::optional<std::int64_t> axis, ReduceOptions options) {
  return positionOfNumber("nanargmin", Combiner::Min, a, axis, options.keepdims);
}

} // namespace tnp
