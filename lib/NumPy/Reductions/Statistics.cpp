// Averages and spreads. 16-bit floats compute in float32.
#include "tnp/statistics.h"

#include "NumPy/Library.h"
#include "NumPy/Reductions/Length.h"
#include "NumPy/Reductions/Reduction.h"
#include "Tracing/Recorders/Recorder.h"

namespace tnp {

using namespace numpy;

static Array dividedBy(const Array &total, const Array &count, DType dtype) {
  const DType quotient = orFloat64(total.dtype());
  return astype(astype(total, quotient) / astype(count, quotient), dtype);
}

Array mean(const Array &a, const Axes &axis, const MeanOptions &options) {
  return asOneOperation("mean", [&] {
    const Reduction reduction("mean", a, axis, options.keepdims);
    const DType dtype = options.dtype.value_or(orFloat64(a.dtype()));
    return dividedBy(reduction.combine(Combiner::Sum, core::computedAs(dtype), {}, options.where),
                     reduction.count(options.where), dtype);
  });
}

Array nanmean(const Array &a, const Axes &axis, const MeanOptions &options) {
  return asOneOperation("nanmean", [&] {
    const Array isNumber = equal(a, a);
    return mean(
        a, axis,
        {options.dtype, options.keepdims, options.where ? *options.where & isNumber : isNumber});
  });
}

/// A mask may leave a row no degrees of freedom. Its infinity or NaN has no derivative, so that it
/// spoils no gradient of a loss that ignores the row.
static Array dividedByFreedom(const Array &total, const Array &freedom, DType dtype) {
  const Array isLeft = freedom > 0;
  return where(isLeft, dividedBy(total, where(isLeft, freedom, 1), dtype),
               stop_gradient(dividedBy(total, freedom, dtype)));
}

static Array deviationOf(const Array &spread, DType dtype) {
  if (!tracing::Recorder::anyRecording() || !core::isFloat(dtype))
    return astype(lengthOf(spread), dtype);
  // A `where` would hide the curvature at zero, which a factor of 0 lets through.
  const Array isZero = spread == 0, flat = astype(isZero, spread.dtype());
  return asLength(astype(sqrt(spread + flat) * (1 - flat), dtype), spread, isZero);
}

static Array variance(std::string_view function, const Array &a, const Axes &axis,
                      const VarianceOptions &options, bool takesRoot) {
  return asOneOperation(function, [&] {
    const DType dtype = options.dtype.value_or(orFloat64(a.dtype())),
                wide = core::computedAs(promote_types(dtype, a.dtype()));
    // An integer `dtype` is that of both sums, so it truncates the mean and each square.
    const DType summed = core::isInexact(dtype) ? wide : dtype;
    const Reduction reduction(function, a, axis, options.keepdims);
    constexpr auto body = [](const Array &x, const Array &centre) {
      const Array offset = x - centre;
      return iscomplexobj(x) ? square(real(offset)) + square(imag(offset)) : square(offset);
    };
    const Array squares =
        composite<body>(function, wide, core::realOf(wide), reduction.masked(options.where),
                        mean(a, axis, {summed, true, options.where}));
    const Array count = maximum(astype(reduction.count(options.where), float64) - options.ddof, 0);
    const Array total =
        sum(squares, axis,
            {.dtype = core::realOf(summed), .keepdims = options.keepdims, .where = options.where});
    const Array spread =
        (options.where ? dividedByFreedom : dividedBy)(total, count, orFloat64(total.dtype()));
    const DType result = options.dtype.value_or(core::realOf(dtype));
    return takesRoot ? deviationOf(spread, result) : astype(spread, result);
  });
}

Array var(const Array &a, const Axes &axis, const VarianceOptions &options) {
  return variance("var", a, axis, options, false);
}

Array std(const Array &a, const Axes &axis, const VarianceOptions &options) {
  return variance("std", a, axis, options, true);
}

static Array varianceOfNumbers(std::string_view function, const Array &a, const Axes &axis,
                               VarianceOptions options, bool takesRoot) {
  return asOneOperation(function, [&] {
    if (!core::isInexact(a.dtype()))
      return variance(function, a, axis, options, takesRoot);
    options.where = options.where ? *options.where & ~isnan(a) : ~isnan(a);
    const Array count = Reduction(function, a, axis, options.keepdims).count(options.where);
    return where(astype(count, float64) > options.ddof,
                 variance(function, a, axis, options, takesRoot), nan);
  });
}

Array nanvar(const Array &a, const Axes &axis, const VarianceOptions &options) {
  return varianceOfNumbers("nanvar", a, axis, options, false);
}

Array nanstd(const Array &a, const Axes &axis, const VarianceOptions &options) {
  return varianceOfNumbers("nanstd", a, axis, options, true);
}

std::pair<Array, Array> detail::average(const Array &a, const Axes &axis,
                                        const std::optional<Array> &weights, bool keepdims) {
  return asOneOperation("average", [&]() -> std::pair<Array, Array> {
    if (!weights) {
      const Array plain = mean(a, axis, {.keepdims = keepdims});
      return {plain, full_like(plain, Reduction("average", a, axis, false).termCount())};
    }
    const DType common = promote_types(a.dtype(), weights->dtype());
    const DType dtype = core::isInexact(a.dtype()) ? common : promote_types(common, float64);
    const DType wide = core::computedAs(dtype);
    const Array factors = alignWeights("average", a, axis, astype(*weights, wide));
    const Array total = sum(factors, axis, {.keepdims = keepdims});
    check(total != 0, "average: the weights sum to zero");
    const Array result = sum(asarray(a, wide) * factors, axis, {.keepdims = keepdims}) / total;
    return {astype(result, dtype), broadcast_to(astype(total, dtype), result.shape())};
  });
}

Array average(const Array &a, const Axes &axis, const std::optional<Array> &weights,
              ReduceOptions options) {
  return detail::average(a, axis, weights, options.keepdims).first;
}

/// A row for each variable.
static Array variablesOf(const Array &m, bool rowvar, DType dtype) {
  requireRank("cov", m, 0, 2);
  const Array table = atleast_2d(astype(m, dtype));
  return rowvar || m.ndim() < 2 ? table : table.T();
}

static Array weightsOf(std::string_view name, const std::optional<Array> &given, Extent count) {
  if (!given)
    return ones(count);
  const Shape shape =
      agreedShape(count, given->shape(), "cov: ", name, " needs one entry for each of ", count,
                  " observations, got shape ", given->shape());
  check(*given >= 0, "cov: a weight cannot be negative");
  return astype(fitted(*given, shape), float64);
}

Array cov(const Array &m, const std::optional<Array> &y, const CovarianceOptions &options) {
  const Formula formula(m);
  return asOneOperation("cov", [&] {
    const DType dtype = options.dtype.value_or(resultType("cov", {m, y.value_or(m), zeros(0)}));
    Array x = variablesOf(m, options.rowvar, dtype);
    if (y)
      x = concatenate({x, variablesOf(*y, options.rowvar || atleast_2d(*y).extent(0) == 1, dtype)});
    const Array frequencies = weightsOf("fweights", options.fweights, x.extent(1)),
                importance = weightsOf("aweights", options.aweights, x.extent(1));
    if (options.fweights)
      check(frequencies == rint(frequencies), "cov: fweights must be whole numbers");
    const Array weights = frequencies * importance, total = sum(weights);
    const auto weighted = [&](const Array &values) {
      return options.fweights || options.aweights ? values * astype(weights, core::realOf(dtype))
                                                  : values;
    };
    const Array centred = x - dividedBy(sum(weighted(x), 1, {.keepdims = true}), total, dtype);
    const Array lost =
        options.ddof.value_or(options.bias ? 0 : 1) * sum(weights * importance) / total;
    return squeeze(dividedBy(matmul(centred, conjugated(weighted(centred)).T()),
                             maximum(total - lost, 0), dtype));
  });
}

Array corrcoef(const Array &x, const std::optional<Array> &y, CorrelationOptions options) {
  const Formula formula(x);
  return asOneOperation("corrcoef", [&] {
    const Array c = cov(x, y, {.rowvar = options.rowvar, .dtype = options.dtype});
    if (c.ndim() == 0)
      return c / c; // NOLINT(misc-redundant-expression): 1, or NaN
    const Array spreads = sqrt(real(diagonal(c))), r = c / expand_dims(spreads, 1) / spreads;
    return iscomplexobj(r) ? complexOf(clip(real(r), -1, 1), clip(imag(r), -1, 1)) : clip(r, -1, 1);
  });
}

} // namespace tnp
