// Running totals.
#include "tnp/running.h"

#include "NumPy/Library.h"
#include "NumPy/Reductions/Reduction.h"

namespace tnp {

using namespace numpy;

static Array running(std::string_view function, Combiner combiner, const Array &a,
                     std::optional<std::int64_t> axis, std::optional<DType> wanted) {
  const DType dtype = accumulatorFor(a, wanted);
  const auto [terms, along] = axisOrFlat(function, asarray(a, dtype), axis);
  return bind(core::Cumulative{onDType(combiner, dtype), along}, terms);
}

Array cumsum(const Array &a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return running("cumsum", Combiner::Sum, a, axis, dtype);
}

Array cumprod(const Array &a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return running("cumprod", Combiner::Prod, a, axis, dtype);
}

Array nancumsum(const Array &a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return running("nancumsum", Combiner::Sum, withoutNan(a, 0), axis, dtype);
}

Array nancumprod(const Array &a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return running("nancumprod", Combiner::Prod, withoutNan(a, 1), axis, dtype);
}

static Array cumulative(std::string_view function, Combiner combiner, const Array &x,
                        const CumulativeOptions &options) {
  if (!options.axis && x.ndim() > 1)
    fail<ValueError>(function, ": needs an axis for shape ", x.shape());
  Array totals = running(function, combiner, x, options.axis, options.dtype);
  const std::int64_t axis = normalizeAxis(function, options.axis.value_or(0), totals.ndim());
  if (!options.include_initial)
    return totals;
  return concatenate(
      {full(withExtent(totals.shape(), axis, 1), combiner == Combiner::Prod, totals.dtype()),
       totals},
      axis);
}

Array cumulative_sum(const Array &x, const CumulativeOptions &options) {
  return cumulative("cumulative_sum", Combiner::Sum, x, options);
}

Array cumulative_prod(const Array &x, const CumulativeOptions &options) {
  return cumulative("cumulative_prod", Combiner::Prod, x, options);
}

} // namespace tnp
