// The logarithm of the gamma function, and its derivative.
#include "NumPy/Special/Formulas.h"

namespace tnp::special {

/// Bernoulli's numbers 2, 4, ... 16.
constexpr std::array kBernoulli{1.0L / 6,  -1.0L / 30,     1.0L / 42, -1.0L / 30,
                                5.0L / 66, -691.0L / 2730, 7.0L / 6,  -3617.0L / 510};
/// From here on, the series in those numbers leave out less than 1e-16.
constexpr int kLarge = 9;

/// The sum of `n` to the power `-k` from 2 on, with Euler and Maclaurin's tail.
static long double zetaLessOne(int k) {
  constexpr long double kFirstLeft = 16;
  long double total = std::pow(kFirstLeft, -k) * (0.5L + (kFirstLeft / (k - 1)));
  long double factor = k * std::pow(kFirstLeft, -k - 1) / 2;
  for (int j = 2; const long double number : kBernoulli) {
    total += number * factor;
    factor *= (k + j - 1) * (k + j) / ((j + 1) * (j + 2) * kFirstLeft * kFirstLeft);
    j += 2;
  }
  for (int n = 2; n < kFirstLeft; ++n)
    total += std::pow(static_cast<long double>(n), -k);
  return total;
}

/// From -0.5 to `kLarge`: Taylor's series about 2, and the steps from there.
static Array logGammaOfSmall(const Array &x) {
  std::array<double, 27> taylor{0, 1 - std::numbers::egamma};
  for (int k = 2; k < std::ssize(taylor); ++k)
    taylor[k] = static_cast<double>(zetaLessOne(k) / (k % 2 == 0 ? k : -k));
  const Array n = rint(x), t = x - n;
  Array steps = where(n < 1, abs(x) * (1 + x), where(n < 2, x, 1));
  for (int step = 2; step < kLarge; ++step)
    steps *= where(n > step, t + step, 1);
  return horner(taylor, t) + where(n < 2, -1, 1) * log(steps);
}

static Array stirling(const Array &x) {
  std::array<double, kBernoulli.size()> terms{};
  for (int j = 0; j < std::ssize(terms); ++j)
    terms[j] = static_cast<double>(kBernoulli[j] / ((2 * j + 2) * (2 * j + 1)));
  return (x - 0.5) * (log(x) - 1) + (0.5 * std::log(2 * pi) - 0.5) + horner(terms, 1 / (x * x)) / x;
}

Array logGamma(const Array &x) {
  const Array isReflected = x < -0.5, y = where(isReflected, -x, x);
  const Array direct = where(y < kLarge, logGammaOfSmall(y), stirling(y));
  const Array reflected = log(pi / abs(x * sin(pi * (x - rint(x))))) - direct;
  return where(isinf(x), inf, where(isReflected, reflected, direct));
}

Array gammaln(const Array &x) {
  constexpr auto value = [](const Array &a) { return inFloat64<logGamma>("gammaln", a); };
  return withSlope<value, [](const Array &a, const Array &) { return digamma(a); }>("gammaln", x);
}

/// As the difference from the positive root. Each term has the distance from that as a factor, so
/// nothing cancels there.
static Array digammaOfPositive(const Array &x) {
  constexpr double kRoot = 1.4616321449683622, kRootRest = 9.549995429965697e-17,
                   kFar = kRoot + kLarge;
  const Array distance = (x - kRoot) - kRootRest, inverse = 1 / (x + kLarge);
  // The asymptotic series, divided by the difference of its argument from the root's.
  std::array<double, kBernoulli.size()> quotient{};
  long double rest = 0;
  for (int j = kBernoulli.size(); j-- > 0;)
    quotient[j] =
        static_cast<double>(rest = (rest / (kFar * kFar)) + (kBernoulli[j] / (2 * j + 2)));
  Array total = distance / (x + kLarge) / kFar *
                (0.5 + (inverse + 1 / kFar) * horner(quotient, inverse * inverse));
  for (int step = kLarge; step-- > 0;)
    total += distance / (step == 0 ? x : x + step) / (kRoot + step);
  return total + log1p(distance / kFar);
}

/// cot(pi t), for |t| up to a half. Near either end it is a tangent, since the derivatives of a
/// huge number's reciprocal would cancel.
static Array cotangent(const Array &t) {
  const Array isSmall = abs(t) > 0.25, tangent = tan(pi * where(isSmall, copysign(0.5, t) - t, t));
  return where(isSmall, tangent, 1 / where(isSmall, 1, tangent));
}

// Nothing masks a pole, so that its derivatives are not finite either.
Array digamma(const Array &x) {
  constexpr auto body = [](const Array &a) {
    const Array isReflected = a < 0, offset = where(isReflected, a - rint(a), 0.5);
    const Array direct = digammaOfPositive(where(isReflected, 1 - a, where(a == inf, 1, a)));
    return where(a == inf, inf, direct - where(offset == 0, nan, pi) * cotangent(offset));
  };
  return inFloat64<body>("digamma", x);
}

Array multigammaln(const Array &a, std::int64_t d) {
  const Formula formula(a);
  const auto dimensions = static_cast<double>(d);
  check(~(a <= (dimensions - 1) / 2), "multigammaln: needs a > (d - 1) / 2");
  const Array terms = gammaln(expand_dims(asInexact(a), -1) - arange(d, orFloat64(a.dtype())) / 2);
  return sum(terms, -1) + dimensions * (dimensions - 1) / 4 * std::log(pi);
}

} // namespace tnp::special
