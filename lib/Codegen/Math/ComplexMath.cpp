// The formulas follow Kahan, "Branch cuts for complex elementary functions". The values at
// infinities and NaNs are those of C99's annex G.
//
// All lanes take the same way through the code. A cheap special case is a `choose` among values
// that are all computed, and one that calls a real function is a `where`, which is mostly skipped.
#include "Codegen/Math/ComplexMath.h"

#include "Codegen/Math/Lanes.h"
#include "Codegen/Math/RealMath.h"

#include <numbers>

using namespace mlir;

namespace tnp::codegen {
namespace {

using core::Opcode;
using namespace std::numbers;
using Z = Complex;

constexpr double kInfinity = std::numeric_limits<double>::infinity(),
                 kNaN = std::numeric_limits<double>::quiet_NaN();
/// Beyond these, exp overflows; a square does; and 1 is lost beside a square.
constexpr double kLargeExponent = 709, kHuge = 1e150, kLarge = 1e9;
/// Within this radius, adding or subtracting 1 would cancel digits.
constexpr double kNearZero = 0.5;
/// Smaller whole exponents multiply, as in NumPy, which keeps exact results exact.
constexpr unsigned kMaxMultiplied = 100;

Expr isZero(Expr a) { return a == a.zero(); }
Expr isInfinite(Expr a) { return abs(a) == a.real(kInfinity); }
Expr isNotFinite(Expr a) { return isInfinite(a) | a.isNan(); }
Expr operator!(Expr condition) { return condition ^ condition.integer(1); }
Expr exceeds(Z z, double limit) {
  return (abs(z.x) > z.x.real(limit)) | (abs(z.y) > z.x.real(limit));
}
Expr isWithin(Z z, double limit) {
  return (abs(z.x) < z.x.real(limit)) & (abs(z.y) < z.x.real(limit));
}

Z choose(Expr condition, Z a, Z b) {
  return {select(condition, a.x, b.x), select(condition, a.y, b.y)};
}
Expr where(Expr condition, const auto &compute, Expr otherwise) {
  return selectLazily(condition, [&] { return Exprs{compute()}; }, {otherwise}).front();
}
Z where(Expr condition, const auto &compute, Z otherwise) {
  const auto parts = [&] {
    const Z z = compute();
    return Exprs{z.x, z.y};
  };
  const Exprs z = selectLazily(condition, parts, {otherwise.x, otherwise.y});
  return {z[0], z[1]};
}

Z operator*(Z z, double factor) { return {z.x * factor, z.y * factor}; }
Z swapped(Z z) { return {z.y, z.x}; }

//===--- Roots and logarithms ---===//

/// `z` times a power of two, such that the square of its larger part is a normal number.
struct Scaled {
  static constexpr int kShift = 600;

  explicit Scaled(Z z) : isHuge(exceeds(z, kHuge)), isTiny(isWithin(z, 1 / kHuge)), z(z) {
    const Expr factor = pick(std::ldexp(1, -kShift), std::ldexp(1, kShift), 1);
    this->z = {z.x * factor, z.y * factor};
  }
  Expr pick(double ifHuge, double ifTiny, double otherwise) const {
    return select(isHuge, z.x.real(ifHuge), select(isTiny, z.x.real(ifTiny), z.x.real(otherwise)));
  }

  Expr isHuge, isTiny;
  Z z;
};

Z sqrt(Z z) {
  const Scaled scaled(z);
  const auto [x, y] = scaled.z;
  const Expr modulus = select(isInfinite(x), abs(x), real<Opcode::Sqrt>(fma(x, x, y * y)));
  // This is the larger part of the root, whatever the sign of x, and nothing in it cancels.
  const Expr larger =
      real<Opcode::Sqrt>((abs(x) + modulus) * 0.5) *
      scaled.pick(std::ldexp(1, Scaled::kShift / 2), std::ldexp(1, -Scaled::kShift / 2), 1);
  const Expr smaller = select(isZero(larger), larger, abs(z.y) / (larger + larger));
  const Z root = choose(z.x < z.x.zero(), {smaller, larger}, {larger, smaller});
  return choose(isInfinite(z.y), {abs(z.y), z.y}, {root.x, withSign(root.y, z.y)});
}

/// log |z|, as half the logarithm of x^2 + y^2.
Expr logModulus(Z z) {
  const Scaled scaled(z);
  const auto [x, y] = scaled.z;
  const Wide xx = exactProduct(x, x), yy = exactProduct(y, y);
  const Wide square = exactSum(xx.high, yy.high), lost = exactSum(xx.low, yy.low);
  // Near the unit circle the leading digits cancel, and the result lies in what the products and
  // the sum have rounded away. The subtraction is exact between a half and 2.
  const Expr beyondOne = square.high + -1 + square.low + lost.high + lost.low;
  const Wide near = exactSum(x.real(1), beyondOne);
  const Expr isNear = abs(beyondOne) < x.real(kNearZero);
  const Expr twice = logarithm(
      {select(isNear, near.high, square.high), select(isNear, near.low, square.low + lost.high)});
  return select(isInfinite(x) | isInfinite(y), x.real(kInfinity),
                twice * 0.5 + scaled.pick(Scaled::kShift * ln2, -Scaled::kShift * ln2, 0));
}

/// A power magnifies the error of its logarithm, for which libdevice's atan2 rounds too much.
Expr argumentOf(Z z) {
  const Expr angle = angleOf(z.x, abs(z.y), z.x.zero());
  return where(
      angle.isNan() | isWithin(z, 1 / kHuge), [&] { return real<Opcode::Atan2>(z.y, z.x); },
      withSign(angle, z.y));
}

Z log(Z z) { return {logModulus(z), argumentOf(z)}; }

Z log1p(Z z) {
  const Z shifted{z.x + 1, z.y};
  const Expr isNear = isWithin(z, kNearZero);
  const auto near = [&] { return real<Opcode::Log1p>(z.x * (z.x + 2) + z.y * z.y) * 0.5; };
  const Expr far = where(!isNear, [&] { return logModulus(shifted); }, z.x);
  return {where(isNear, near, far), argumentOf(shifted)};
}

//===--- Exponentials ---===//

/// cos + i sin
Z cis(Expr angle) { return {real<Opcode::Cos>(angle), real<Opcode::Sin>(angle)}; }

/// `z` times exp `x`, which may overflow by itself. Three factors reach far enough for even the
/// least `z`.
Z timesExp(Z z, Expr x) {
  const Expr limit = x.real(kLargeExponent), large = x.real(std::exp(kLargeExponent));
  for (int factor = 0; factor < 2; ++factor) {
    const Expr isLarge = x > limit;
    z = choose(isLarge, {z.x * large, z.y * large}, z);
    x = select(isLarge, x - limit, x);
  }
  const Expr rest = real<Opcode::Exp>(x);
  return {z.x * rest, z.y * rest};
}

/// `unit` is `cis(z.y)`.
Z exp(Z z, Z unit) {
  const Z plain = timesExp(unit, z.x);
  const Z atInfinity =
      choose(z.x < z.x.zero(), {z.x.zero(), withSign(z.x.zero(), z.y)}, {z.x, z.x.real(kNaN)});
  return choose(isInfinite(z.x) & isNotFinite(z.y), atInfinity,
                {plain.x, select(isZero(z.y), z.y, plain.y)});
}

Z exp(Z z) { return exp(z, cis(z.y)); }

Z expm1(Z z) {
  const Z unit = cis(z.y);
  const Expr isNear = abs(z.x) < z.x.real(kNearZero);
  const auto far = [&] {
    const Z power = exp(z, unit);
    return Z{power.x + -1, power.y};
  };
  const auto near = [&] {
    // 1 - cos y, in a form that does not cancel where the cosine is near 1.
    const Expr versine =
        select(unit.x > z.x.real(kNearZero), unit.y * unit.y / (unit.x + 1), -unit.x + 1);
    const Expr lessOne = real<Opcode::Expm1>(z.x);
    // Adding zero turns -0 into the +0 that the standard asks for.
    return Z{fma(lessOne, unit.x, -versine) + 0.0, (lessOne + 1) * unit.y};
  };
  return where(isNear, near, where(!isNear, far, z));
}

/// sinh x and cosh x from one exponential, up to where that overflows.
std::pair<Expr, Expr> sinhAndCosh(Expr x) {
  const Expr lessOne = real<Opcode::Expm1>(abs(x)), ratio = lessOne / (lessOne + 1);
  return {withSign((lessOne + ratio) * 0.5, x), lessOne * ratio * 0.5 + 1};
}

/// sinh if `IsOdd`, and else cosh.
template <bool IsOdd> Z hyperbolic(Z z) {
  const Z unit = cis(z.y);
  const auto [sinh, cosh] = sinhAndCosh(z.x);
  const Expr sign = withSign(z.x.real(1), z.x), nan = z.x.real(kNaN);
  // Far out both are half an exponential. Halving the least sine first would lose it.
  const auto far = [&] {
    const Z large = timesExp(unit * (std::exp(kLargeExponent) / 2), abs(z.x) + -kLargeExponent);
    return IsOdd ? Z{large.x * sign, large.y} : Z{large.x, large.y * sign};
  };
  Z result = where(abs(z.x) > z.x.real(kLargeExponent), far,
                   IsOdd ? Z{sinh * unit.x, cosh * unit.y} : Z{cosh * unit.x, sinh * unit.y});
  result.y = select(isZero(z.y), IsOdd ? z.y : select(z.x.isNan(), z.y, z.y * sign), result.y);
  result = choose(isZero(z.x) & isNotFinite(z.y), IsOdd ? Z{z.x, nan} : Z{nan, z.x.zero()}, result);
  return choose(isInfinite(z.x) & isNotFinite(z.y), {abs(z.x), nan}, result);
}

Z tanh(Z z) {
  // From here on tanh x rounds to 1.
  constexpr double kSaturated = 22;
  const Z unit = cis(z.y);
  const auto [sinh, cosh] = sinhAndCosh(z.x);
  // Unlike cosh 2x + cos 2y, this divisor does not cancel near a pole.
  const Expr divisor = fma(sinh, sinh, unit.x * unit.x), sign = withSign(z.x.real(1), z.x);
  const auto far = [&] {
    return Z{select(isNotFinite(z.y), z.x.real(kNaN), sign),
             unit.x * unit.y * 4 * real<Opcode::Exp>(abs(z.x) * -2)};
  };
  Z result = where(abs(z.x) > z.x.real(kSaturated), far,
                   Z{sinh * cosh / divisor, unit.x * unit.y / divisor});
  result = {select(isZero(z.x), z.x, result.x), select(isZero(z.y), z.y, result.y)};
  return choose(isInfinite(z.x) & isNotFinite(z.y), {sign, withSign(z.x.zero(), z.y)}, result);
}

//===--- Inverse functions ---===//

/// asin if `IsSine`, and else acos. The roots of 1 - z and 1 + z put the cuts in the right places,
/// for either sign of zero. Far from the origin the functions are a logarithm of 2z.
template <bool IsSine> Z arc(Z z) {
  const Z below = sqrt({-z.x + 1, -z.y}), above = sqrt({z.x + 1, z.y});
  const Expr isLarge = exceeds(z, kLarge);
  const Expr near = emitAsinh(fma(below.x, above.y, -below.y * above.x));
  const Expr height = withSign(where(isLarge, [&] { return logModulus(z) + ln2; }, near), z.y);
  if (IsSine) {
    const Expr cosine = select(isLarge, abs(z.y), fma(below.x, above.x, -below.y * above.y));
    return {select(isZero(z.x), z.x, real<Opcode::Atan2>(z.x, cosine)), height};
  }
  const Z direction = choose(isLarge, {z.x, abs(z.y)}, {above.x, below.x});
  const Expr angle =
      real<Opcode::Atan2>(direction.y, direction.x) * select(isLarge, z.x.real(1), z.x.real(2));
  return {select(isZero(z.x), z.x.real(pi / 2), angle), select(z.y.isNan(), -abs(height), -height)};
}

Z acosh(Z z) {
  const Z angle = arc<false>(z);
  return {abs(angle.y), select(z.y.isNan(), angle.x, withSign(angle.x, z.y))};
}

/// It works in the right half plane, where the argument of log1p is positive.
Z atanh(Z z) {
  const Expr x = abs(z.x), rest = -x + 1;
  Z result{real<Opcode::Log1p>(x * 4 / fma(rest, rest, z.y * z.y)) * 0.25,
           real<Opcode::Atan2>(z.y * 2, fma(rest, x + 1, -z.y * z.y)) * 0.5};
  // Right above the pole at 1, the square of y would vanish.
  const auto atPole = [&] { return (real<Opcode::Log>(abs(z.y)) + -ln2) * -0.5; };
  result.x = where(isZero(rest) & (abs(z.y) < x.real(1 / kLarge)), atPole, result.x);
  // Far out, the real part is that of 1 / z.
  const auto far = [&] {
    const Expr modulus = real<Opcode::Hypot>(z.x * 0.5, z.y * 0.5);
    const Expr hasNoAngle = z.y.isNan() | (z.x.isNan() & !isInfinite(z.y));
    return Z{select(isInfinite(modulus), x.zero(), x / modulus / modulus * 0.25),
             select(hasNoAngle, x.real(kNaN), withSign(x.real(pi / 2), z.y))};
  };
  result = where(exceeds(z, kHuge), far, result);
  return {select(isZero(x), z.x, withSign(result.x, z.x)), result.y};
}

//===--- Powers ---===//

/// The product, in which an infinite factor counts for more than a NaN beside it.
Z timesKeepingInfinities(Z a, Z b) {
  const auto hasInfinity = [](Z z) { return isInfinite(z.x) | isInfinite(z.y); };
  const auto direction = [&](Z z) {
    const auto part = [&](Expr p) {
      return select(hasInfinity(z), withSign(select(isInfinite(p), p.real(1), p.zero()), p),
                    select(p.isNan(), withSign(p.zero(), p), p));
    };
    return Z{part(z.x), part(z.y)};
  };
  const Z plain = a * b;
  return choose(plain.x.isNan() & plain.y.isNan() & (hasInfinity(a) | hasInfinity(b)),
                direction(a) * direction(b) * kInfinity, plain);
}

/// Squares and multiplies, from the leading bit of `count` down. That is a whole number from 1 to
/// `kMaxMultiplied`.
Z wholePower(Z base, Expr count) {
  Z product = base;
  for (unsigned bit = std::bit_floor(kMaxMultiplied) / 2; bit > 0; bit /= 2) {
    const auto step = [&] {
      const Expr leading = real<Opcode::Floor>(count * (1.0 / bit));
      const Z square = product * product;
      return choose(real<Opcode::Floor>(leading * 0.5) * 2 == leading, square, square * base);
    };
    product = where(count >= count.real(2 * bit), step, product);
  }
  return product;
}

Z power(Z base, Z exponent) {
  const Expr count = abs(exponent.x), zero = count.zero();
  const Z one{count.real(1), zero};
  const Expr multiplies = isZero(exponent.y) & (real<Opcode::Floor>(count) == count) &
                          (count < count.real(kMaxMultiplied));
  Z result = where(multiplies, [&] { return wholePower(base, count); }, one);
  result = where(multiplies & (exponent.x < zero), [&] { return one / result; }, result);
  result =
      where(!multiplies, [&] { return exp(timesKeepingInfinities(exponent, log(base))); }, result);
  const Expr ofZero = select(exponent.x > zero, zero, count.real(kNaN));
  result = choose(isZero(base.x) & isZero(base.y), {ofZero, ofZero}, result);
  return choose(isZero(count) & isZero(exponent.y), one, result);
}

} // namespace

// For an odd function that maps conjugates to conjugates, f(iz) / i is f with the parts swapped
// before and after. That makes the circular functions of the hyperbolic ones, and the other way
// round.
std::optional<Complex> emitComplexFunction(Opcode opcode, Complex z, Complex second) {
  switch (opcode) {
  case Opcode::Sqrt:
    return sqrt(z);
  case Opcode::Power:
    return power(z, second);
  case Opcode::Exp:
    return exp(z);
  case Opcode::Exp2:
    return exp(z * ln2);
  case Opcode::Expm1:
    return expm1(z);
  case Opcode::Log:
    return log(z);
  case Opcode::Log2:
    return log(z) * log2e;
  case Opcode::Log10:
    return log(z) * log10e;
  case Opcode::Log1p:
    return log1p(z);
  case Opcode::Sinh:
    return hyperbolic<true>(z);
  case Opcode::Cosh:
    return hyperbolic<false>(z);
  case Opcode::Tanh:
    return tanh(z);
  case Opcode::Sin:
    return swapped(hyperbolic<true>(swapped(z)));
  case Opcode::Cos:
    return hyperbolic<false>({-z.y, z.x});
  case Opcode::Tan:
    return swapped(tanh(swapped(z)));
  case Opcode::Asin:
    return arc<true>(z);
  case Opcode::Acos:
    return arc<false>(z);
  case Opcode::Atan:
    return swapped(atanh(swapped(z)));
  case Opcode::Asinh:
    return swapped(arc<true>(swapped(z)));
  case Opcode::Acosh:
    return acosh(z);
  case Opcode::Atanh:
    return atanh(z);
  default:
    return std::nullopt;
  }
}

} // namespace tnp::codegen
