// Running totals, and differences.
#include "tnp/running.h"

#include "NumPy/Library.h"
#include "NumPy/Reduction.h"

namespace tnp {

using namespace numpy;

static Array running(std::string_view function, Combiner combiner, const Array &a,
                     std::optional<std::int64_t> axis, std::optional<DType> wanted) {
  const DType dtype = accumulatorFor(a, wanted);
  const auto [terms, along] = axisOrFlat(function, astype(a, dtype), axis);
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

Array diff(const Array &a, std::int64_t n, std::int64_t axis, const DiffOptions &options) {
  if (n < 0)
    fail<ValueError>("diff: the order cannot be negative, got ", n);
  if (n == 0)
    return tracing::placed(a);
  axis = normalizeAxis("diff", axis, a.ndim());
  Arrays parts;
  for (const std::optional<Array> &part : {options.prepend, std::optional(a), options.append})
    if (part)
      parts.push_back(part->ndim() == 0 ? full(withExtent(a.shape(), axis, 1), *part) : *part);
  Array x = parts.size() > 1 ? concatenate(parts, axis) : a;
  for (; n > 0 && x.shape()[axis] > 0; --n)
    x = (x.dtype() == bool_ ? not_equal : subtract)(along(x, axis, slice(1, {})),
                                                    along(x, axis, slice(-1)));
  return x;
}

Array ediff1d(const Array &ary, const std::optional<Array> &to_end,
              const std::optional<Array> &to_begin) {
  const Array flat = ravel(ary), none = flat(slice(0));
  return concatenate(
      {to_begin.value_or(none), flat(slice(1, {})) - flat(slice(-1)), to_end.value_or(none)},
      std::nullopt, ary.dtype());
}

} // namespace tnp
