// Pads one axis after another, so that corners come from what is padded already.
#include "tnp/padding.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

static Array pairs(const Array &values, std::int64_t rank) {
  checkBroadcastsTo("pad", values.shape(), {rank, 2});
  return broadcast_to(values, {rank, 2});
}

namespace {

/// The elements to put on one side of one axis.
struct Margin {
  Array operator()(std::string_view mode) const {
    if (mode == "constant" || mode == "empty")
      return filled(setting(options.constant_values.value_or(0)));
    require(isAtMost(min(width, 1), extent()), "pad: the mode \"", mode,
            "\" cannot grow an empty axis");
    if (mode == "edge")
      return filled(outermost());
    if (mode == "linear_ramp") {
      const Array ramp =
          linspace(setting(options.end_values.value_or(0)), squeeze(outermost(), axis), width,
                   {.endpoint = false, .dtype = x.dtype(), .axis = axis});
      return isAfter ? flip(ramp, axis) : ramp;
    }
    if (mode == "wrap")
      return surely(isAtMost(width, extent()))
                 ? partAlong(x, axis, isAfter ? 0 : extent() - width, width)
                 : take(x, positions(), axis, {"wrap"});
    if (mode == "reflect" || mode == "symmetric")
      return reflected(mode == "symmetric" || surelyEqual(extent(), 1));
    const Array part = edge(options.stat_length ? Extent(setting(*options.stat_length)) : extent());
    if (mode == "maximum" || mode == "minimum")
      return filled((mode == "maximum" ? max : min)(part, axis, {.keepdims = true}));
    const Array centre = mode == "mean" ? mean(part, axis, {.keepdims = true})
                                        : median(part, axis, {.keepdims = true});
    return filled(core::isInteger(x.dtype()) ? rint(centre) : centre);
  }

  Array reflected(bool repeatsEdge) const {
    if (const std::int64_t skipped = repeatsEdge ? 0 : 1;
        options.reflect_type != "odd" && surely(isAtMost(width + skipped, extent())))
      return partAlong(x, axis, isAfter ? extent() - 1 - skipped : width + skipped - 1, width, -1);
    const Array period = max(2 * (repeatsEdge ? extent() : extent() - 1), 1);
    const Array phase = positions() % period, isMirrored = phase >= Array(extent());
    Array values =
        take(x, where(isMirrored, period - (repeatsEdge ? 1 : 0) - phase, phase), axis, {"clip"});
    if (options.reflect_type != "odd")
      return values;
    const Array first = withLength(x, 1, axis), last = withLength(flip(x, axis), 1, axis);
    const Array turns =
        astype(lyingAlong(floor_divide(positions(), period), axis, x.ndim()), x.dtype());
    return where(lyingAlong(isMirrored, axis, x.ndim()), 2 * last - values, values) +
           2 * turns * (last - first);
  }

  Extent extent() const { return x.extent(axis); }
  Array positions() const {
    return isAfter ? arange(extent(), extent() + width) : arange(-width, 0);
  }
  Array setting(const Array &values) const {
    return values.ndim() == 0 ? values : pairs(values, x.ndim())(axis, isAfter ? 1 : 0);
  }
  Array filled(const Array &value) const {
    return full(withExtent(x.shape(), axis, width), value, x.dtype());
  }

  Array edge(Extent length) const {
    require(isAtMost(0, length), "pad: stat_length cannot be negative");
    length = min(length, extent());
    return partAlong(x, axis, isAfter ? extent() - length : 0, length);
  }
  Array outermost() const { return withLength(edge(1), 1, axis); }

  const Array &x;
  const PadOptions &options;
  std::int64_t axis;
  Extent width;
  bool isAfter;
};

} // namespace

static void checkMode(std::string_view mode, const PadOptions &options) {
  const auto among = [&](std::initializer_list<std::string_view> modes) {
    return std::ranges::find(modes, mode) != modes.end();
  };
  const bool reflects = among({"reflect", "symmetric"}),
             measures = among({"maximum", "mean", "median", "minimum"});
  if (!reflects && !measures && !among({"constant", "edge", "empty", "linear_ramp", "wrap"}))
    fail<ValueError>("pad: there is no mode \"", mode, '"');
  if ((options.constant_values && mode != "constant") ||
      (options.end_values && mode != "linear_ramp") || (options.stat_length && !measures) ||
      (options.reflect_type && !reflects))
    fail<ValueError>("pad: got a keyword that is not for the mode \"", mode, '"');
}

/// Before and after each axis in turn.
static Shape widthsOf(const Array &given, std::int64_t rank) {
  checkBroadcastsTo("pad", given.shape(), {rank, 2});
  const Shape numbers = extentsOf("pad", given);
  const std::int64_t columns = given.ndim() > 0 ? given.shape().back() : 1;
  Shape widths;
  for (std::int64_t axis = 0; axis < rank; ++axis)
    for (const std::int64_t side : {0, 1})
      widths.push_back(numbers.extent(((axis * columns) + (side % columns)) % numbers.size()));
  return widths;
}

Array pad(const Array &array, const Numbers &pad_width, std::string_view mode,
          const PadOptions &options) {
  checkMode(mode, options);
  const Shape widths = widthsOf(pad_width, array.ndim());
  core::Pad zeros{array.shape(), {}, core::repeated(1, array.ndim())};
  for (std::int64_t axis = 0; axis < array.ndim(); ++axis) {
    const Extent before = widths.extent(2 * axis), after = widths.extent((2 * axis) + 1);
    // No array is as long, and no sum of these overflows.
    constexpr std::int64_t kWidest = std::int64_t{1} << 60;
    for (const Extent width : {before, after})
      require(isAtMost(0, width.is_static() && width > kWidest ? -1 : width), "pad: cannot add ",
              before, " and ", after, " elements to an axis");
    zeros.starts.push_back(before);
    zeros.shape.set(axis, array.extent(axis) + before + after);
  }
  const std::optional<Scalar> value = tracing::literalOf(options.constant_values.value_or(0));
  if (mode == "empty" || (mode == "constant" && value && core::bitsOf(*value) == core::bitsOf(0)))
    return bind(zeros, array);
  Array x = asarray(array);
  for (std::int64_t axis = 0; axis < array.ndim(); ++axis) {
    Arrays parts{x};
    for (const bool isAfter : {false, true})
      if (const Extent width = widths.extent(2 * axis + (isAfter ? 1 : 0)); !surelyEqual(width, 0))
        parts.insert(isAfter ? parts.end() : parts.begin(),
                     Margin{x, options, axis, width, isAfter}(mode));
    x = parts.size() > 1 ? concatenate(parts, axis) : x;
  }
  return tracing::unshared(tracing::placed(x));
}

} // namespace tnp
