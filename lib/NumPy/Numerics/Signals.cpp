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

  std::int64_t count() const { return x.size() - taps.size() + 1; }

  /// `products` without those of the padding. `read` took their factors from `x`.
  Array masked(const Array &products, const auto &read) const {
    return isInside ? where(read(*isInside), products, 0) : products;
  }

  /// The results from `first` on, as sums along windows.
  Array block(const Array &first, std::int64_t length) const {
    const auto windows = [&](const Array &of) {
      return bind(core::Gather{0, taps.size()},
                  bind(core::Gather{0, length + taps.size() - 1}, of, astype(first, int64)),
                  arange(length));
    };
    return sum(masked(windows(x) * taps, windows), 1, {.dtype = x.dtype()});
  }

  Array byShifts() const {
    Array total;
    for (std::int64_t shift = 0; shift < taps.size(); ++shift) {
      const auto shifted = [&](const Array &of) { return of(slice(shift, shift + count())); };
      const Array term = masked(shifted(x) * taps(shift), shifted);
      total = shift == 0 ? term : total + term;
    }
    return total;
  }

  /// Eager code and gradients store the products of a block, but never those of a loop.
  Array byBlocks() const {
    const std::int64_t length = std::max<std::int64_t>(kMaxStored / taps.size(), 1),
                       blocks = (count() - 1) / length;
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
    if (taps.size() <= kMaxShifts)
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

/// With `leansRight`, "same" rounds its start up.
static Array convolution(std::string_view function, const Array &a, const Array &v,
                         std::string_view mode, bool leansRight) {
  const Formula formula(a);
  return asOneOperation(function, [&] {
    if (a.ndim() > 1 || v.ndim() > 1 || a.size() == 0 || v.size() == 0)
      fail<ValueError>(function, ": needs two vectors that are not empty, got shapes ", a.shape(),
                       " and ", v.shape());
    const DType dtype = promote_types(a.dtype(), v.dtype()), wide = core::computedAs(dtype);
    const auto [shorter, longer] =
        std::minmax(a, v, [](const Array &x, const Array &y) { return x.size() < y.size(); });
    const std::int64_t reach = shorter.size() - 1, early = (reach + (leansRight ? 0 : 1)) / 2;
    const std::array<Shape, 3> margins{{{reach, reach}, {early, reach - early}, {0, 0}}};
    const Shape &margin =
        margins[pickOption(function, "the mode", mode, {"full", "same", "valid"})];
    const auto body = [&](const Arrays &in) {
      const core::Pad padding{in[0].size() + margin[0] + margin[1], margin[0], 1};
      Filter filter{bind(padding, in[0]), in[1], {}};
      if (core::isInexact(wide) && margin[0] + margin[1] > 0)
        filter.isInside = bind(padding, ones(in[0].size(), bool_));
      return Arrays{filter.slide()};
    };
    const Arrays operands{asarray(ravel(longer), wide), flip(astype(ravel(shorter), wide))};
    const bool isLong = longer.size() + margin[0] + margin[1] - reach > kMaxStored / shorter.size();
    return astype((isLong ? tracing::callBuiltin("convolve", core::text(margin), operands, body)
                          : body(operands))[0],
                  dtype);
  });
}

Array convolve(const Array &a, const Array &v, std::string_view mode) {
  return convolution("convolve", a, v, mode, false);
}

Array correlate(const Array &a, const Array &v, std::string_view mode) {
  return convolution("correlate", a, flip(conjugated(v)), mode, a.size() < v.size());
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
  const Array totals =
      cumulative_sum(moves, {options.axis, dtype, /*include_initial=*/x.size() > 0});
  return x + totals;
}

} // namespace tnp
