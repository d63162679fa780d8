// Evenly spaced numbers, and grids.
#include "tnp/ranges.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

/// The bounds, broadcast, in the dtype that the samples are computed in.
static std::pair<Array, Array> boundsOf(std::string_view function, const Array &start,
                                        const Array &stop, std::optional<DType> wanted) {
  const bool areNumbers = start.is_weak() && stop.is_weak();
  const DType common = areNumbers
                           ? promote_types(promote_types(start.dtype(), stop.dtype()), float64)
                           : orFloat64(resultType(function, start, stop));
  const Spec spec{broadcastShapes(function, start.shape(), stop.shape()),
                  areNumbers && !wanted ? core::literalDType(common) : common};
  return {astype(conform(function, start, spec), spec.dtype),
          astype(conform(function, stop, spec), spec.dtype)};
}

static Array finish(const Array &samples, const SpaceOptions &options) {
  return astype(moveaxis(samples, 0, options.axis), options.dtype.value_or(samples.dtype()));
}

/// `samples`, with `value` at `position` if there is such a one.
static Array withSample(const Array &samples, Extent position, const Array &value) {
  const Extent count = samples.extent(0);
  if (count.is_static())
    return position < count ? samples.at(position.value()).set(value) : samples;
  return where(lyingAlong(arange(count), 0, samples.ndim()) == Array(position), value, samples);
}

/// A single sample is the first, and not the last.
static Array withLast(const Array &samples, const Array &value) {
  return withSample(samples, max(samples.extent(0) - 1, 1), value);
}

Array linspace(const Array &start, const Array &stop, ExtentLike num, const SpaceOptions &options) {
  require(isAtMost(0, num), "linspace: the number of samples cannot be negative, got ", num);
  const auto [first, last] = boundsOf("linspace", start, stop, options.dtype);
  const Extent steps = num - (options.endpoint ? 1 : 0);
  constexpr auto body = [](const Array &count, const Array &from, const Array &step) {
    return count * step + from;
  };
  const Array counts = lyingAlong(arange(Extent(num)), 0, first.ndim() + 1);
  Array samples = composite<body>("linspace", first.dtype(), first.dtype(), counts, first,
                                  (last - first) / max(steps, 1));
  if (options.endpoint)
    samples = withLast(samples, last);
  return finish(core::isInteger(options.dtype.value_or(float64)) ? floor(samples) : samples,
                options);
}

Array logspace(const Array &start, const Array &stop, ExtentLike num,
               const LogspaceOptions &options) {
  const auto &[endpoint, base, dtype, axis] = options;
  const Shape shape = broadcastShapes("logspace", start.shape(), base.shape());
  const Array from = surelyEqual(shape, start.shape()) ? start : broadcast_to(start, shape);
  return finish(power(base, linspace(from, stop, num, {endpoint})), {endpoint, dtype, axis});
}

Array geomspace(const Array &start, const Array &stop, ExtentLike num,
                const SpaceOptions &options) {
  auto [first, last] = boundsOf("geomspace", start, stop, options.dtype);
  check((first != 0) & (last != 0), "geomspace: a bound cannot be zero");
  const DType dtype = promote_types(promote_types(first.dtype(), core::literalDType(float64)),
                                    options.dtype.value_or(bool_));
  first = astype(first, dtype);
  last = astype(last, dtype);
  const Array turn = sign(first);
  Array samples =
      logspace(log10(first / turn), log10(last / turn), num, {.endpoint = options.endpoint}) * turn;
  samples = withSample(samples, 0, first);
  return finish(options.endpoint ? withLast(samples, last) : samples, options);
}

std::vector<Array> meshgrid(const std::vector<Array> &xi, const GridOptions &options) {
  if (options.indexing != "xy" && options.indexing != "ij")
    fail<ValueError>(R"(meshgrid: indexing must be "xy" or "ij", got ")", options.indexing, '"');
  Arrays grids;
  for (const Array &x : xi) {
    const std::int64_t axis = std::ssize(grids);
    const bool swaps = options.indexing == "xy" && xi.size() > 1 && axis < 2;
    grids.push_back(lyingAlong(tracing::unshared(x), swaps ? 1 - axis : axis, std::ssize(xi)));
  }
  return options.sparse ? grids : broadcast_arrays(grids);
}

std::vector<Array> ix_(const std::vector<Array> &args) {
  Arrays positions;
  for (const Array &x : args) {
    requireRank("ix_", x, 1, 1);
    // An empty list has become floats. Integers are not asked, so that they need no guard.
    const bool isEmpty = core::isInteger(x.dtype()) || core::isComputed(x.shape())
                             ? surelyEmpty(x.shape())
                             : x.dtype() != bool_ && countOf(x) == 0;
    const Array own = x.dtype() == bool_ ? nonzero(x)[0] : isEmpty ? astype(x, int64) : x;
    positions.push_back(lyingAlong(own, std::ssize(positions), std::ssize(args)));
  }
  return positions;
}

} // namespace tnp
