// Windows, and filters of sampled signals.
#include "tnp/signals.h"

#include "NumPy/Library.h"
#include "Tracing/Function/Builtin.h"

namespace tnp {

using namespace numpy;

/// `shape` of `m` points from -1 to 1, which are symmetric to the last bit. A single one is 1.
static Array window(Extent m, const auto &shape) {
  const core::NumPyPromotion promotion;
  if (surely(isAtMost(m, 1)))
    return ones(max(m, 0));
  const Array samples = shape(arange(1 - m, m, 2, float64) / max(m - 1, 1));
  return surely(isBelow(1, m)) ? samples : where(Array(m) == 1, 1, samples);
}

Array bartlett(ExtentLike m) {
  return window(m, [](const Array &t) { return 1 - abs(t); });
}

Array blackman(ExtentLike m) {
  return window(m,
                [](const Array &t) { return 0.42 + 0.5 * cos(pi * t) + 0.08 * cos(2 * pi * t); });
}

Array hamming(ExtentLike m) {
  return window(m, [](const Array &t) { return 0.54 + 0.46 * cos(pi * t); });
}

Array hanning(ExtentLike m) {
  return window(m, [](const Array &t) { return 0.5 + 0.5 * cos(pi * t); });
}

Array kaiser(ExtentLike m, const Array &beta) {
  return window(
      m, [&](const Array &t) { return i0(beta * sqrt(1 - t * t)) / i0(astype(beta, float64)); });
}

/// The coefficients from 1 on, each `ratio(k)` times the one before.
template <std::size_t Count> static std::array<double, Count> series(const auto &ratio) {
  std::array<double, Count> terms{1};
  long double term = 1;
  for (std::size_t k = 1; k < Count; ++k)
    terms[k] = static_cast<double>(term *= ratio(static_cast<long double>(k)));
  return terms;
}

Array i0(const Array &x) {
  // Where the two series meet, each leaves out less than 1e-17.
  constexpr auto body = [](const Array &given) {
    constexpr double kLarge = 20;
    const Array a = astype(given, float64), isLarge = abs(a) > kLarge;
    const Array small = where(isLarge, 0, a), large = where(isLarge, abs(a), kLarge);
    const Array near =
        horner(series<36>([](long double k) { return 1 / (4 * k * k); }), small * small);
    const Array far = horner(
        series<28>([](long double k) { return (2 * k - 1) * (2 * k - 1) / (8 * k); }), 1 / large);
    return astype(where(isLarge, exp(large) * far / sqrt(2 * pi * large), near), given.dtype());
  };
  const DType dtype = requireReal("i0", orFloat64(x.dtype()));
  return composite<body>("i0", dtype, dtype, x);
}

/// Past this many products, compiling pays for not storing them.
constexpr std::int64_t kMaxStored = 1 << 22;

namespace {

/// A padded signal and the taps that slide along it.
struct Filter {
  Array x, taps;
  /// Where `x` is no padding, if that matters: zeros would make NaN of an infinite tap.
  std::optional<Array> isInside;

  Extent count() const { return countOf(x) - countOf(taps) + 1; }

  /// `products` without those of the padding. `read` took their factors from `x`.
  Array masked(const Array &products, const auto &read) const {
    return isInside ? where(read(*isInside), products, 0) : products;
  }

  /// The results from `first` on, as sums along windows.
  Array block(const Array &first, Extent length) const {
    const auto windows = [&](const Array &of) {
      return bind(core::Gather{0, countOf(taps)},
                  bind(core::Gather{0, length + countOf(taps) - 1}, of, astype(first, int64)),
                  arange(length));
    };
    return sum(masked(windows(x) * taps, windows), 1, {.dtype = x.dtype()});
  }

  Array byShifts() const {
    Array total;
    for (std::int64_t shift = 0; shift < taps.size(); ++shift) {
      const auto shifted = [&](const Array &of) { return partAlong(of, 0, shift, count()); };
      const Array term = masked(shifted(x) * taps(shift), shifted);
      total = shift == 0 ? term : total + term;
    }
    return total;
  }

  /// Eager code and gradients store the products of a block, but never those of a loop.
  Array byBlocks() const {
    if (!x.shape().is_static() || !taps.shape().is_static())
      return block(0, count());
    const std::int64_t length = std::max<std::int64_t>(kMaxStored / taps.size(), 1),
                       blocks = (count().value() - 1) / length;
    Array last = block(blocks * length, count() - (blocks * length));
    if (blocks == 0)
      return last;
    const auto each = [&](const Array &first) { return block(first, length); };
    return concatenate({ravel(map_fn(each, arange(blocks) * length)), last});
  }

  /// The sum of the products of the taps with each window.
  Array slide() const {
    // Each tap adds a term to the code. Beyond this, a product of windows compiles sooner.
    constexpr std::int64_t kMaxShifts = 16;
    if (taps.shape().is_static() && taps.size() <= kMaxShifts)
      return byShifts();
    if (!isInside)
      return byBlocks();
    // Masking takes longer than the products do.
    return cond(
        all(isfinite(taps)), [&] { return Filter{x, taps, {}}.byBlocks(); },
        [&] { return byBlocks(); });
  }
};

} // namespace

/// Whether `a` rather than `v` slides along the other. Either is right. The shorter one takes less
/// time, and so does one whose length is a number.
static bool slides(const Array &a, const Array &v) {
  if (a.shape().is_static() != v.shape().is_static())
    return a.shape().is_static();
  return estimatedCount(a.shape()) <= estimatedCount(v.shape());
}

/// With a `lean` of 1, "same" rounds its start up.
static Array convolution(std::string_view function, const Array &a, const Array &v,
                         std::string_view mode, Extent lean) {
  const Formula formula(a);
  return asOneOperation(function, [&] {
    const Extent shorter = min(countOf(a), countOf(v)), longer = max(countOf(a), countOf(v));
    require(isBelow(0, a.ndim() > 1 || v.ndim() > 1 ? 0 : shorter), function,
            ": needs two vectors that are not empty, got shapes ", a.shape(), " and ", v.shape());
    const DType dtype = promote_types(a.dtype(), v.dtype()), wide = core::computedAs(dtype);
    const Array &taps = slides(a, v) ? a : v, &signal = slides(a, v) ? v : a;
    // How many results of the mode "full" each mode leaves out, before and after.
    const Extent reach = shorter - 1, early = (reach + 1 - lean) / 2;
    const std::array<Shape, 3> omitted{{{0, 0}, {reach - early, early}, {reach, reach}}};
    const Shape &ends = omitted[pickOption(function, "the mode", mode, {"full", "same", "valid"})];
    const Extent before = countOf(taps) - 1 - ends.extent(0),
                 after = countOf(taps) - 1 - ends.extent(1);
    const auto body = [&](const Arrays &in) {
      const core::Pad padding{countOf(in[0]) + before + after, before, 1};
      Filter filter{bind(padding, in[0]), in[1], {}};
      if (core::isInexact(wide) && !surelyEqual(before + after, 0))
        filter.isInside = bind(padding, ones(countOf(in[0]), bool_));
      return Arrays{filter.slide()};
    };
    const Arrays operands{asarray(ravel(signal), wide), flip(astype(ravel(taps), wide))};
    const bool isLong = longer.is_static() && shorter.is_static() &&
                        longer + before + after - reach > kMaxStored / shorter;
    return astype(
        (isLong ? tracing::callBuiltin("convolve", core::text(before, ' ', after), operands, body)
                : body(operands))[0],
        dtype);
  });
}

Array convolve(const Array &a, const Array &v, std::string_view mode) {
  return convolution("convolve", a, v, mode, 0);
}

Array correlate(const Array &a, const Array &v, std::string_view mode) {
  return convolution("correlate", a, flip(conjugated(v)), mode,
                     core::ifNegative(countOf(a) - countOf(v), 1, 0));
}

Array unwrap(const Array &p, const UnwrapOptions &options) {
  const Formula formula(p);
  const DType dtype = resultType("unwrap", asarray(p), options.period);
  const Array x = astype(p, dtype), &period = options.period, jumps = diff(x, 1, options.axis);
  const Array half = core::isInexact(dtype) ? period / 2 : floor_divide(period, 2);
  // A jump of just half a period keeps its direction.
  const Array wrapped = (jumps + half) % period - half;
  const Array shortest =
      where((wrapped == -half) & (jumps > 0) & (half * 2 == period), half, wrapped);
  const Array moves = where(abs(jumps) < options.discont.value_or(period / 2), 0, shortest - jumps);
  const Array totals = cumulative_sum(moves, {options.axis, dtype, /*include_initial=*/true});
  // An empty axis has no total, and not even the first.
  return x + fitted(totals, x.shape());
}

} // namespace tnp
