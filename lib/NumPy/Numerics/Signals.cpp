// Windows, and filters of sampled signals.
#include "tnp/signals.h"

#include "NumPy/Library.h"
#include "Trace/Function/Builtin.h"

namespace tnp {

using namespace numpy;

/// `shape` of `m` points from -1 to 1, which are symmetric to the last bit. A single one is 1.
static Array window(std::int64_t m, const auto &shape) {
  const core::NumPyPromotion promotion;
  return m <= 1 ? ones(std::max<std::int64_t>(m, 0))
                : shape(arange(1 - m, m, 2, float64) / (m - 1));
}

Array bartlett(std::int64_t m) {
  return window(m, [](const Array &t) { return 1 - abs(t); });
}

Array blackman(std::int64_t m) {
  return window(m,
                [](const Array &t) { return 0.42 + 0.5 * cos(pi * t) + 0.08 * cos(2 * pi * t); });
}

Array hamming(std::int64_t m) {
  return window(m, [](const Array &t) { return 0.54 + 0.46 * cos(pi * t); });
}

Array hanning(std::int64_t m) {
  return window(m, [](const Array &t) { return 0.5 + 0.5 * cos(pi * t); });
}

Array kaiser(std::int64_t m, const Array &beta) {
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

/// The sum of the products of `taps` with each window of `x`.
static Array slide(const Array &x, const Array &taps) {
  // Each tap adds a term to the code. Beyond this, a product of windows compiles sooner.
  constexpr std::int64_t kMostShifts = 16;
  const std::int64_t count = x.size() - taps.size() + 1;
  if (taps.size() > kMostShifts)
    return sum(bind(core::Gather{0, taps.size()}, x, arange(count)) * taps, 1,
               {.dtype = x.dtype()});
  Array total = x(slice(count)) * taps(0);
  for (std::int64_t shift = 1; shift < taps.size(); ++shift)
    total += x(slice(shift, shift + count)) * taps(shift);
  return total;
}

/// With `leansRight`, "same" rounds its start up.
static Array convolution(std::string_view function, const Array &a, const Array &v,
                         std::string_view mode, bool leansRight) {
  // Past this many products, compiling pays for not storing them.
  constexpr double kMostStored = 4e6;
  const Formula formula(a);
  if (a.ndim() > 1 || v.ndim() > 1 || a.size() == 0 || v.size() == 0)
    fail<ValueError>(function, ": needs two vectors that are not empty, got shapes ", a.shape(),
                     " and ", v.shape());
  const DType dtype = promote_types(a.dtype(), v.dtype()), wide = core::computedAs(dtype);
  const auto [shorter, longer] =
      std::minmax(a, v, [](const Array &x, const Array &y) { return x.size() < y.size(); });
  const std::int64_t reach = shorter.size() - 1, early = (reach + (leansRight ? 0 : 1)) / 2;
  const std::array<Shape, 3> margins{{{reach, reach}, {early, reach - early}, {0, 0}}};
  const Shape &margin = margins[pickOption(function, "the mode", mode, {"full", "same", "valid"})];
  const Array x = bind(core::Pad{longer.size() + margin[0] + margin[1], margin[0], 1},
                       astype(ravel(longer), wide));
  const Array taps = flip(astype(ravel(shorter), wide));
  const auto body = [](const Arrays &in) { return Arrays{slide(in[0], in[1])}; };
  const bool isLong =
      static_cast<double>(x.size() - reach) * static_cast<double>(taps.size()) > kMostStored;
  return astype(isLong ? tracing::callBuiltin("convolve", {}, {x, taps}, body)[0] : slide(x, taps),
                dtype);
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
