// Each inverse function is a logarithm or an angle of an argument that is kept to twice the
// precision.
#include "Codegen/Math/RealMath.h"

#include <numbers>

using namespace mlir;

namespace tnp::codegen {

using core::Opcode;

/// Below the first, each of the odd functions rounds to its argument. Beyond the second, 1 is lost
/// beside a square.
constexpr double kTiny = 0x1p-27, kLarge = 0x1p27;

// Knuth's two-sum.
Wide exactSum(Expr a, Expr b) {
  const Expr high = a + b, fromB = high - a;
  return {high, (a - (high - fromB)) + (b - fromB)};
}

Wide exactProduct(Expr a, Expr b) {
  const Expr high = a * b;
  return {high, fma(a, b, -high)};
}

static Wide sum(Wide a, Expr b) {
  const Wide most = exactSum(a.high, b);
  return exactSum(most.high, most.low + a.low);
}

/// Where a correction is NaN, the number is zero or infinite, and needs none.
static Expr orZero(Expr correction) {
  return select(correction.isNan(), correction.zero(), correction);
}

// This and `logarithm` add the first term of a Taylor series about the rounded number.
static Wide root(Wide x) {
  const Expr high = real<Opcode::Sqrt>(x.high);
  return {high, orZero((fma(-high, high, x.high) + x.low) / (high + high))};
}

Expr logarithm(Wide x) { return real<Opcode::Log>(x.high) + orZero(x.low / x.high); }

/// log(x + sqrt(x^2 + offset))
static Expr area(Expr x, double offset) {
  const Expr isLarge = abs(x) > x.real(kLarge);
  const Wide near = sum(root(sum(exactProduct(x, x), x.real(offset))), x);
  return logarithm(
      {select(isLarge, x, near.high), select(isLarge, x * std::numbers::ln2, near.low)});
}

static Expr odd(Expr x, Expr ofSize) {
  return select(abs(x) < x.real(kTiny), x, withSign(ofSize, x));
}

// It adds a small angle to a multiple of pi / 2, and then what those steps have rounded away.
Expr angleOf(Expr x, Expr y, Expr correction) {
  constexpr double kRestOfHalfPi = 6.123233995736766e-17;
  const Expr isSteep = y > abs(x), isLeft = x < x.zero();
  const Expr larger = select(isSteep, y, abs(x)),
             smaller = select(isSteep, -x, select(isLeft, -y, y));
  const Expr quarters = select(isSteep, x.real(1), select(isLeft, x.real(2), x.zero()));
  const Expr slope = smaller / larger,
             ofSlope = fma(-slope, larger, smaller) / larger / (slope * slope + 1);
  const Wide angle = exactSum(quarters * (std::numbers::pi / 2), real<Opcode::Atan>(slope));
  return angle.high + (angle.low + quarters * kRestOfHalfPi + ofSlope + correction);
}

Expr emitAsin(Expr x) {
  const Wide cosine = root(sum(exactProduct(-x, x), x.real(1)));
  return odd(x, angleOf(cosine.high, abs(x), -abs(x) * cosine.low));
}

Expr emitAsinh(Expr x) { return odd(x, area(abs(x), 1)); }

Expr emitAcosh(Expr x) { return area(x, -1); }

Expr emitAtanh(Expr x) {
  const Wide above = exactSum(x.real(1), abs(x)), below = exactSum(x.real(1), -abs(x));
  const Expr ratio = above.high / below.high;
  return odd(
      x, logarithm({ratio, (fma(-ratio, below.high, above.high) + above.low - ratio * below.low) /
                               below.high}) *
             0.5);
}

} // namespace tnp::codegen
