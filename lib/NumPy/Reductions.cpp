// Functions that combine the elements along some axes.
#include "tnp/reductions.h"

#include "NumPy/Arguments.h"
#include "tnp/elementwise.h"
#include "tnp/manipulation.h"

#include <algorithm>

namespace tnp {
using namespace numpy;
using core::Combiner;

namespace {
/// A sum of bools is their maximum, and a product their minimum.
Combiner onDType(Combiner combiner, DType dtype) {
  if (dtype != bool_ || combiner == Combiner::Max || combiner == Combiner::Min)
    return combiner;
  return combiner == Combiner::Sum ? Combiner::Max : Combiner::Min;
}

/// The axes of one call, checked.
class Reduction {
public:
  Reduction(std::string_view function, const Array &a, const Axes &axis, bool keepdims)
      : function(function), a(a), axes(normalizeAxes(function, axis, a.ndim())),
        keepdims(keepdims) {
    std::ranges::sort(axes);
  }

  std::int64_t termCount() const { return core::elementCount(core::pick(a.shape(), axes)); }

  Array combine(Combiner combiner, DType dtype) const {
    return finish(bind(core::Reduce{onDType(combiner, dtype), axes, dtype}, a));
  }

  Array extreme(Combiner combiner) const {
    requireTerms();
    return combine(combiner, a.dtype());
  }

  /// The axes are one, or all.
  Array position(Combiner combiner) const {
    requireTerms();
    return finish(axes.size() == 1 ? bind(core::ArgReduce{combiner, axes[0]}, a)
                                   : bind(core::ArgReduce{combiner, 0}, ravel(a)));
  }

private:
  void requireTerms() const {
    if (termCount() == 0)
      fail<ValueError>(function, ": needs at least one element, but axes ", axes, " of shape ",
                       a.shape(), " hold none");
  }

  Array finish(const Array &reduced) const {
    if (!keepdims)
      return reduced;
    Shape shape = a.shape();
    for (const std::int64_t axis : axes)
      shape[axis] = 1;
    return reshape(reduced, shape);
  }

  std::string_view function;
  const Array &a;
  Dims axes;
  bool keepdims;
};

DType accumulatorFor(const Array &a, const AccumulateOptions &options, DType forIntegers) {
  return options.dtype.value_or(core::isFloat(a.dtype()) ? a.dtype() : forIntegers);
}

Axes oneOrAll(std::optional<std::int64_t> axis) { return axis ? Axes(*axis) : Axes(); }
} // namespace

Array sum(const Array &a, const Axes &axis, AccumulateOptions options) {
  return Reduction("sum", a, axis, options.keepdims)
      .combine(Combiner::Sum, accumulatorFor(a, options, int64));
}

Array prod(const Array &a, const Axes &axis, AccumulateOptions options) {
  return Reduction("prod", a, axis, options.keepdims)
      .combine(Combiner::Prod, accumulatorFor(a, options, int64));
}

Array mean(const Array &a, const Axes &axis, AccumulateOptions options) {
  const Reduction reduction("mean", a, axis, options.keepdims);
  const DType dtype = accumulatorFor(a, options, float64);
  return astype(reduction.combine(Combiner::Sum, dtype) / reduction.termCount(), dtype);
}

Array max(const Array &a, const Axes &axis, ReduceOptions options) {
  return Reduction("max", a, axis, options.keepdims).extreme(Combiner::Max);
}

Array min(const Array &a, const Axes &axis, ReduceOptions options) {
  return Reduction("min", a, axis, options.keepdims).extreme(Combiner::Min);
}

Array all(const Array &a, const Axes &axis, ReduceOptions options) {
  return Reduction("all", a, axis, options.keepdims).combine(Combiner::Min, bool_);
}

Array any(const Array &a, const Axes &axis, ReduceOptions options) {
  return Reduction("any", a, axis, options.keepdims).combine(Combiner::Max, bool_);
}

Array argmax(const Array &a, std::optional<std::int64_t> axis, ReduceOptions options) {
  return Reduction("argmax", a, oneOrAll(axis), options.keepdims).position(Combiner::Max);
}

Array argmin(const Array &a, std::optional<std::int64_t> axis, ReduceOptions options) {
  return Reduction("argmin", a, oneOrAll(axis), options.keepdims).position(Combiner::Min);
}

static Array running(std::string_view function, Combiner combiner, const Array &a,
                     std::optional<std::int64_t> axis, std::optional<DType> wanted) {
  const DType dtype = accumulatorFor(a, {.dtype = wanted}, int64);
  const Array terms = astype(axis && a.ndim() > 0 ? a : ravel(a), dtype);
  return bind(core::Cumulative{onDType(combiner, dtype),
                               normalizeAxis(function, axis.value_or(0), terms.ndim())},
              terms);
}

Array cumsum(const Array &a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return running("cumsum", Combiner::Sum, a, axis, dtype);
}

Array cumprod(const Array &a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return running("cumprod", Combiner::Prod, a, axis, dtype);
}

} // namespace tnp
