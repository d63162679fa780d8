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
    if (extent() == 0)
      fail<ValueError>("pad: the mode \"", mode, "\" cannot grow an empty axis");
    if (mode == "edge")
      return filled(edge(1));
    if (mode == "linear_ramp") {
      const Array ramp = linspace(setting(options.end_values.value_or(0)), squeeze(edge(1), axis),
                                  width, {.endpoint = false, .dtype = x.dtype(), .axis = axis});
      return isAfter ? flip(ramp, axis) : ramp;
    }
    if (mode == "wrap")
      return width <= extent() ? along(x, axis, isAfter ? slice(width) : slice(-width, {}))
                               : take(x, positions(), axis, {"wrap"});
    if (mode == "reflect" || mode == "symmetric")
      return reflected(mode == "symmetric" || extent() == 1);
    const Array part =
        edge(options.stat_length ? setting(*options.stat_length).item<std::int64_t>() : extent());
    if (mode == "maximum" || mode == "minimum")
      return filled((mode == "maximum" ? max : min)(part, axis, {.keepdims = true}));
    const Array centre = mode == "mean" ? mean(part, axis, {.keepdims = true})
                                        : median(part, axis, {.keepdims = true});
    return filled(core::isInteger(x.dtype()) ? rint(centre) : centre);
  }

  Array reflected(bool repeatsEdge) const {
    if (const std::int64_t skipped = repeatsEdge ? 0 : 1;
        options.reflect_type != "odd" && width + skipped <= extent())
      return along(flip(edge(width + skipped), axis), axis,
                   isAfter ? slice(skipped, {}) : slice(width));
    const std::int64_t period = 2 * (repeatsEdge ? extent() : extent() - 1);
    const Array phase = positions() % period, isMirrored = phase >= extent();
    Array values =
        take(x, where(isMirrored, period - (repeatsEdge ? 1 : 0) - phase, phase), axis, {"clip"});
    if (options.reflect_type != "odd")
      return values;
    const Array first = along(x, axis, slice(1)), last = along(x, axis, slice(-1, {}));
    const Array turns =
        astype(lyingAlong(floor_divide(positions(), period), axis, x.ndim()), x.dtype());
    return where(lyingAlong(isMirrored, axis, x.ndim()), 2 * last - values, values) +
           2 * turns * (last - first);
  }

  std::int64_t extent() const { return x.shape()[axis]; }
  Array positions() const {
    return isAfter ? arange(extent(), extent() + width) : arange(-width, 0);
  }
  Array setting(const Array &values) const {
    return values.ndim() == 0 ? values : pairs(values, x.ndim())(axis, isAfter ? 1 : 0);
  }
  Array filled(const Array &value) const {
    return full(withExtent(x.shape(), axis, width), value, x.dtype());
  }

  Array edge(std::int64_t length) const {
    if (length < 0)
      fail<ValueError>("pad: stat_length cannot be negative");
    return along(x, axis,
                 isAfter ? slice(std::max<std::int64_t>(extent() - length, 0), {}) : slice(length));
  }

  const Array &x;
  const PadOptions &options;
  std::int64_t axis, width;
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

Array pad(const Array &array, const Numbers &pad_width, std::string_view mode,
          const PadOptions &options) {
  checkMode(mode, options);
  const std::vector<std::int64_t> widths =
      pairs(integersOf("pad", pad_width), array.ndim()).to_vector<std::int64_t>();
  core::Pad zeros{array.shape(), {}, core::repeated(1, array.ndim())};
  for (std::int64_t axis = 0; axis < array.ndim(); ++axis) {
    const std::int64_t before = widths[2 * axis], after = widths[2 * axis + 1];
    // No array is as long, and no sum of these overflows.
    constexpr std::int64_t kWidest = std::int64_t{1} << 60;
    if (std::min(before, after) < 0 || std::max(before, after) > kWidest)
      fail<ValueError>("pad: cannot add ", before, " and ", after, " elements to an axis");
    zeros.starts.push_back(before);
    zeros.shape[axis] += before + after;
  }
  const std::optional<Scalar> value = tracing::literalOf(options.constant_values.value_or(0));
  if (mode == "empty" || (mode == "constant" && value && core::bitsOf(*value) == core::bitsOf(0)))
    return bind(zeros, array);
  Array x = asarray(array);
  for (std::int64_t axis = 0; axis < array.ndim(); ++axis) {
    Arrays parts{x};
    for (const bool isAfter : {false, true})
      if (const std::int64_t width = widths[2 * axis + (isAfter ? 1 : 0)]; width > 0)
        parts.insert(isAfter ? parts.end() : parts.begin(),
                     Margin{x, options, axis, width, isAfter}(mode));
    x = parts.size() > 1 ? concatenate(parts, axis) : x;
  }
  return tracing::unshared(tracing::placed(x));
}

} // namespace tnp
