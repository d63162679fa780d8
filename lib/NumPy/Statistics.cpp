// Averages and spreads. 16-bit floats compute in float32.
#include "tnp/statistics.h"

#include "NumPy/Library.h"
#include "NumPy/Reduction.h"

namespace tnp {

using namespace numpy;

static DType widened(DType dtype) { return core::isHalf(dtype) ? float32 : dtype; }

static Array dividedBy(const Array &total, const Array &count, DType dtype) {
  const DType quotient = orFloat64(total.dtype());
  return astype(astype(total, quotient) / astype(count, quotient), dtype);
}

Array mean(const Array &a, const Axes &axis, const MeanOptions &options) {
  const Reduction reduction("mean", a, axis, options.keepdims);
  const DType dtype = options.dtype.value_or(orFloat64(a.dtype()));
  return dividedBy(reduction.combine(Combiner::Sum, widened(dtype), {}, options.where),
                   reduction.count(options.where), dtype);
}

Array nanmean(const Array &a, const Axes &axis, const MeanOptions &options) {
  const Array isNumber = equal(a, a);
  return mean(
      a, axis,
      {options.dtype, options.keepdims, options.where ? *options.where & isNumber : isNumber});
}

static Array variance(std::string_view function, const Array &a, const Axes &axis,
                      const VarianceOptions &options, bool takesRoot) {
  const DType dtype = options.dtype.value_or(orFloat64(a.dtype())),
              wide = widened(orFloat64(promote_types(dtype, a.dtype())));
  const Reduction reduction(function, a, axis, options.keepdims);
  constexpr auto body = [](const Array &x, const Array &centre) {
    const Array offset = x - centre;
    return iscomplexobj(x) ? square(real(offset)) + square(imag(offset)) : square(offset);
  };
  const Array squares = composite<body>(function, wide, core::realOf(wide), a,
                                        mean(a, axis, {wide, true, options.where}));
  const Array count = maximum(astype(reduction.count(options.where), float64) - options.ddof, 0);
  const Array spread =
      dividedBy(sum(squares, axis, {.keepdims = options.keepdims, .where = options.where}), count,
                squares.dtype());
  // As for `abs`, the derivative at 0 is 0.
  constexpr auto root = [](const Array &x) { return where(x == 0, 0, sqrt(where(x == 0, 1, x))); };
  return astype(takesRoot ? composite<root>(function, spread.dtype(), spread.dtype(), spread)
                          : spread,
                options.dtype.value_or(core::realOf(dtype)));
}

Array var(const Array &a, const Axes &axis, const VarianceOptions &options) {
  return variance("var", a, axis, options, false);
}

Array std(const Array &a, const Axes &axis, const VarianceOptions &options) {
  return variance("std", a, axis, options, true);
}

std::pair<Array, Array> detail::average(const Array &a, const Axes &axis,
                                        const std::optional<Array> &weights, bool keepdims) {
  if (!weights) {
    const Array plain = mean(a, axis, {.keepdims = keepdims});
    return {plain, full_like(plain, Reduction("average", a, axis, false).termCount())};
  }
  const DType common = promote_types(a.dtype(), weights->dtype());
  const DType dtype = core::isInexact(a.dtype()) ? common : promote_types(common, float64);
  Array factors = astype(*weights, dtype);
  if (factors.shape() != a.shape()) {
    if (!axis.list())
      fail<TypeError>("average: needs an axis for weights of another shape");
    const Dims axes = normalizeAxes("average", axis, a.ndim());
    if (factors.shape() != core::pick(a.shape(), axes))
      fail<ValueError>("average: weights of shape ", factors.shape(), " do not match axes ", axes,
                       " of ", a.shape());
    factors =
        moveaxis(withRank(factors, a.ndim()), axesOf(core::range(-core::rankOf(axes), 0)), axis);
  }
  const Array total = sum(factors, axis, {.keepdims = keepdims});
  check(total != 0, "average: the weights sum to zero");
  const Array result = sum(astype(a, dtype) * factors, axis, {.keepdims = keepdims}) / total;
  return {result, broadcast_to(total, result.shape())};
}

Array average(const Array &a, const Axes &axis, const std::optional<Array> &weights,
              ReduceOptions options) {
  return detail::average(a, axis, weights, options.keepdims).first;
}

} // namespace tnp
