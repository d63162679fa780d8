// The error function, the normal distribution, and their inverses.
#include "NumPy/Special/Formulas.h"

namespace tnp::special {

using std::numbers::inv_sqrtpi, std::numbers::sqrt2;

Array erf(const Array &x) { return unary(Opcode::Erf, x, orFloat64(x.dtype())); }
Array erfc(const Array &x) { return unary(Opcode::Erfc, x, orFloat64(x.dtype())); }

Array ndtr(const Array &x) {
  return inFloat64<[](const Array &a) { return erfc(a * (-sqrt2 / 2)) / 2; }>("ndtr", x);
}

/// For `x` from 0, without cancellation or underflow.
static Array logErfc(const Array &x) {
  constexpr std::array kAsymptotic{1.0, -0.5, 0.75, -1.875, 6.5625, -29.53125};
  const Array isFar = x > 25;
  const Array tail = log(where(isFar, horner(kAsymptotic, 1 / (x * x)) * inv_sqrtpi / x, erfc(x)));
  return where(x < 0.5, log1p(-erf(x)), tail - where(isFar, x * x, 0));
}

/// Winitzki's estimate has three digits, and each of Newton's steps doubles them.
static Array inverseOfLogErfc(const Array &target) {
  constexpr double kShape = 0.147;
  const Array y = -expm1(target), depth = -where(y < 0.5, log1p(-y * y), target + log1p(y));
  const Array b = 2 / (pi * kShape) - depth / 2;
  Array x = sqrt(depth / kShape / (sqrt(b * b + depth / kShape) + b));
  for (int step = 0; step < 3; ++step) {
    const Array reached = logErfc(x);
    x += (reached - target) * exp(x * x + reached) / (2 * inv_sqrtpi);
  }
  return where(target == -inf, inf, x);
}

Array erfinv(const Array &x) {
  constexpr auto body = [](const Array &y) {
    return copysign(inverseOfLogErfc(log1p(-abs(y))), y);
  };
  constexpr auto slope = [](const Array &, const Array &y) {
    return exp(y * y) / (2 * inv_sqrtpi);
  };
  return withSlope<[](const Array &a) { return inFloat64<decltype(body){}>("erfinv", a); }, slope>(
      "erfinv", x);
}

Array ndtri(const Array &x) {
  constexpr auto body = [](const Array &p) {
    return copysign(sqrt2 * inverseOfLogErfc(log(2 * minimum(p, 1 - p))), p - 0.5);
  };
  constexpr auto slope = [](const Array &, const Array &y) {
    return exp(y * y / 2) * (sqrt2 / inv_sqrtpi);
  };
  return withSlope<[](const Array &a) { return inFloat64<decltype(body){}>("ndtri", a); }, slope>(
      "ndtri", x);
}

} // namespace tnp::special
