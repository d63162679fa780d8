// The formulas follow Kahan, "Branch cuts for complex elementary functions". The values at
// infinities and NaNs are those of C99's annex G.
#include "Codegen/Math/ComplexMath.h"
#include "Codegen/Math/RealMath.h"

#include "Core/ComplexLimits.h"
#include "llvm/ADT/StringSwitch.h"

#include <numbers>

using namespace mlir;

namespace tnp::codegen {
namespace {

using core::Opcode;
using namespace std::numbers;
using core::kLargestMultiplied, core::kNearZero;

struct Z {
  Expr x, y;
};

constexpr double kInfinity = std::numeric_limits<double>::infinity(),
                 kNaN = std::numeric_limits<double>::quiet_NaN();
/// Beyond these, exp overflows; a square does; and 1 is lost beside a square.
constexpr double kLargeExponent = 709, kHuge = 1e150, kLarge = 1e9;

Expr isZero(Expr a) { return a == a.zero(); }
Expr isInfinite(Expr a) { return abs(a) == a.real(kInfinity); }
Expr isWild(Expr a) { return isInfinite(a) | a.isNan(); }
Expr exceeds(Z z, double limit) {
  return (abs(z.x) > z.x.real(limit)) | (abs(z.y) > z.x.real(limit));
}
Expr isWithin(Z z, double limit) {
  return (abs(z.x) < z.x.real(limit)) & (abs(z.y) < z.x.real(limit));
}
Z choose(Expr condition, Z a, Z b) {
  return {select(condition, a.x, b.x), select(condition, a.y, b.y)};
}
Z operator*(Z z, double factor) { return {z.x * factor, z.y * factor}; }
Z operator*(Z a, Z b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
Z swapped(Z z) { return {z.y, z.x}; }

/// The modulus of `z` times an even power of two, which keeps it far from the ends of the range.
std::pair<Expr, Expr> scaledModulus(Z z) {
  const Expr scale = select(exceeds(z, kHuge), z.x.real(0x1p-108),
                            select(isWithin(z, 1 / kHuge), z.x.real(0x1p108), z.x.real(1)));
  return {real<Opcode::Hypot>(z.x * scale, z.y * scale), scale};
}

Z sqrt(Z z) {
  const auto [modulus, scale] = scaledModulus(z);
  const Expr larger =
      real<Opcode::Sqrt>((abs(z.x) * scale + modulus) * 0.5) / real<Opcode::Sqrt>(scale);
  const Expr smaller = select(isZero(larger), larger, abs(z.y) / (larger + larger));
  const Z root = choose(z.x < z.x.zero(), {smaller, larger}, {larger, smaller});
  return choose(isInfinite(z.y), {abs(z.y), z.y}, {root.x, withSign(root.y, z.y)});
}

/// A power magnifies the error of its logarithm, for which libdevice's atan2 rounds too much.
Expr argumentOf(Z z) {
  const Expr angle = angleOf(z.x, abs(z.y), z.x.zero());
  return select(angle.isNan() | isWithin(z, 1 / kHuge), real<Opcode::Atan2>(z.y, z.x),
                withSign(angle, z.y));
}

Z log(Z z) {
  const auto [modulus, scale] = scaledModulus(z);
  const Expr a = real<Opcode::Maximum>(abs(z.x), abs(z.y)),
             b = real<Opcode::Minimum>(abs(z.x), abs(z.y));
  const Expr nearOne = real<Opcode::Log1p>((a + -1) * (a + 1) + b * b) * 0.5;
  return {select(abs(a + -1) < a.real(0.5), nearOne,
                 real<Opcode::Log>(modulus) - real<Opcode::Log>(scale)),
          argumentOf(z)};
}

Z turn(Expr angle) { return {real<Opcode::Cos>(angle), real<Opcode::Sin>(angle)}; }

/// `z` times exp `x`, which may overflow by itself.
Z timesExp(Z z, Expr x) {
  const Expr isLarge = x > x.real(kLargeExponent),
             first = real<Opcode::Exp>(select(isLarge, x * 0.5, x));
  const Expr second = select(isLarge, first, x.real(1));
  return {z.x * first * second, z.y * first * second};
}

Z exp(Z z) {
  const Z plain = timesExp(turn(z.y), z.x);
  const Z atInfinity =
      choose(z.x < z.x.zero(), {z.x.zero(), withSign(z.x.zero(), z.y)}, {z.x, z.x.real(kNaN)});
  return choose(isInfinite(z.x) & isWild(z.y), atInfinity,
                {plain.x, select(isZero(z.y), z.y, plain.y)});
}

/// sinh if `IsOdd`, and else cosh.
template <bool IsOdd> Z hyperbolic(Z z) {
  const Z unit = turn(z.y), large = timesExp(unit * 0.5, abs(z.x));
  const Expr sinh = real<Opcode::Sinh>(z.x), cosh = real<Opcode::Cosh>(z.x),
             sign = withSign(z.x.real(1), z.x), nan = z.x.real(kNaN);
  Z result = choose(abs(z.x) > z.x.real(kLargeExponent),
                    IsOdd ? Z{large.x * sign, large.y} : Z{large.x, large.y * sign},
                    IsOdd ? Z{sinh * unit.x, cosh * unit.y} : Z{cosh * unit.x, sinh * unit.y});
  result.y = select(isZero(z.y), IsOdd ? z.y : select(z.x.isNan(), z.y, z.y * sign), result.y);
  result = choose(isZero(z.x) & isWild(z.y), IsOdd ? Z{z.x, nan} : Z{nan, z.x.zero()}, result);
  return choose(isInfinite(z.x) & isWild(z.y), {abs(z.x), nan}, result);
}

Z tanh(Z z) {
  // From here on tanh x rounds to 1.
  constexpr double kSaturated = 22;
  const Z unit = turn(z.y);
  const Expr sinh = real<Opcode::Sinh>(z.x), divisor = sinh * sinh + unit.x * unit.x,
             sign = withSign(z.x.real(1), z.x);
  Z result = choose(abs(z.x) > z.x.real(kSaturated),
                    {select(isWild(z.y), z.x.real(kNaN), sign),
                     unit.x * unit.y * 4 * real<Opcode::Exp>(abs(z.x) * -2)},
                    {sinh * real<Opcode::Cosh>(z.x) / divisor, unit.x * unit.y / divisor});
  result = {select(isZero(z.x), z.x, result.x), select(isZero(z.y), z.y, result.y)};
  return choose(isInfinite(z.x) & isWild(z.y), {sign, withSign(z.x.zero(), z.y)}, result);
}

/// asin if `IsSine`, and else acos.
template <bool IsSine> Z arc(Z z) {
  const Z below = sqrt({-z.x + 1, -z.y}), above = sqrt({z.x + 1, z.y});
  const Expr isLarge = exceeds(z, kLarge);
  const Expr height = withSign(
      select(isLarge, log(z).x + ln2, real<Opcode::Asinh>(below.x * above.y - below.y * above.x)),
      z.y);
  if (IsSine)
    return {select(isZero(z.x), z.x,
                   real<Opcode::Atan2>(
                       z.x, select(isLarge, abs(z.y), below.x * above.x - below.y * above.y))),
            height};
  const Expr angle = select(isLarge, real<Opcode::Atan2>(abs(z.y), z.x),
                            real<Opcode::Atan2>(below.x, above.x) * 2);
  return {select(isZero(z.x), z.x.real(pi / 2), angle), select(z.y.isNan(), -abs(height), -height)};
}

Z acosh(Z z) {
  const Z angle = arc<false>(z);
  return {abs(angle.y), select(z.y.isNan(), angle.x, withSign(angle.x, z.y))};
}

Z atanh(Z z) {
  const Expr x = abs(z.x), rest = -x + 1, modulus = real<Opcode::Hypot>(z.x * 0.5, z.y * 0.5);
  const Expr atPole = (real<Opcode::Log>(abs(z.y)) + -ln2) * -0.5;
  const Z near{select(isWithin({rest, z.y}, 1 / kLarge) & isZero(rest), atPole,
                      real<Opcode::Log1p>(x * 4 / (rest * rest + z.y * z.y)) * 0.25),
               real<Opcode::Atan2>(z.y * 2, rest * (x + 1) - z.y * z.y) * 0.5};
  const Z far{select(isInfinite(modulus), x.zero(), x / modulus / modulus * 0.25),
              select(z.y.isNan(), z.y, withSign(x.real(pi / 2), z.y))};
  const Z result = choose(exceeds(z, kHuge), far, near);
  return {select(isZero(x), z.x, withSign(result.x, z.x)), result.y};
}

Z expm1(Z z) {
  const Z far = exp(z);
  const Expr half = real<Opcode::Sin>(z.y * 0.5);
  const Expr near = real<Opcode::Expm1>(z.x) * real<Opcode::Cos>(z.y) - half * 2 * half + 0.0;
  return {select(abs(z.x) < z.x.real(kNearZero), near, far.x + -1), far.y};
}

Z log1p(Z z) {
  const Z far = log({z.x + 1, z.y});
  return {
      select(isWithin(z, kNearZero), real<Opcode::Log1p>(z.x * (z.x + 2) + z.y * z.y) * 0.5, far.x),
      far.y};
}

/// The product, in which an infinite factor counts for more than a NaN beside it.
Z timesKeepingInfinities(Z a, Z b) {
  const auto isEndless = [](Z z) { return isInfinite(z.x) | isInfinite(z.y); };
  const auto direction = [&](Z z) {
    const auto part = [&](Expr p) {
      return select(isEndless(z), withSign(select(isInfinite(p), p.real(1), p.zero()), p),
                    select(p.isNan(), withSign(p.zero(), p), p));
    };
    return Z{part(z.x), part(z.y)};
  };
  const Z plain = a * b;
  return choose(plain.x.isNan() & plain.y.isNan() & (isEndless(a) | isEndless(b)),
                direction(a) * direction(b) * kInfinity, plain);
}

Z unpack(Expr bits) { return {emitPart(bits, false), emitPart(bits, true)}; }

/// Small whole exponents multiply, as in NumPy, which keeps exact results exact.
Z power(Z base, Z exponent) {

  const Expr count = abs(exponent.x), zero = count.zero();
  const Z one{count.real(1), zero};
  Z product = base;
  for (int bit = std::bit_floor<unsigned>(kLargestMultiplied) / 2; bit > 0; bit /= 2) {
    const Expr leading = real<Opcode::Floor>(count * (1.0 / bit));
    const Z square = product * product;
    product =
        choose(leading < count.real(2), product,
               choose(real<Opcode::Floor>(leading * 0.5) * 2 == leading, square, square * base));
  }
  const Z inverse = unpack(emitArithmetic(
      Opcode::Divide, complex128, {emitComplex(one.x, one.y), emitComplex(product.x, product.y)}));
  const Expr multiplies = isZero(exponent.y) & (real<Opcode::Floor>(count) == count) &
                          (count < count.real(kLargestMultiplied));
  Z result = choose(multiplies, choose(exponent.x < zero, inverse, product),
                    exp(timesKeepingInfinities(exponent, log(base))));
  const Expr ofZero = select(exponent.x > zero, zero, count.real(kNaN));
  result = choose(isZero(base.x) & isZero(base.y), {ofZero, ofZero}, result);
  return choose(isZero(count) & isZero(exponent.y), one, result);
}

/// f(iz) / i for an odd function, which maps conjugates to conjugates.
template <Z (*Function)(Z)> Z turned(Z z) { return swapped(Function(swapped(z))); }

} // namespace

Value emitComplexFunction(LoopBuilder &b, StringRef name, Value first, Value second) {
  const auto function = llvm::StringSwitch<Z (*)(Z)>(name)
                            .Case("sqrt", sqrt)
                            .Case("exp", exp)
                            .Case("log", log)
                            .Case("expm1", expm1)
                            .Case("log1p", log1p)
                            .Case("exp2", [](Z z) { return exp(z * ln2); })
                            .Case("log2", [](Z z) { return log(z) * log2e; })
                            .Case("log10", [](Z z) { return log(z) * log10e; })
                            .Case("sinh", hyperbolic<true>)
                            .Case("cosh", hyperbolic<false>)
                            .Case("tanh", tanh)
                            .Case("sin", turned<hyperbolic<true>>)
                            .Case("cos", [](Z z) { return hyperbolic<false>({-z.y, z.x}); })
                            .Case("tan", turned<tanh>)
                            .Case("asin", arc<true>)
                            .Case("acos", arc<false>)
                            .Case("atan", turned<atanh>)
                            .Case("asinh", turned<arc<true>>)
                            .Case("acosh", acosh)
                            .Case("atanh", atanh)
                            .Default(nullptr);
  if (!function && name != "power")
    return {};
  const Z z = unpack({b, first}), result = function ? function(z) : power(z, unpack({b, second}));
  return emitComplex(result.x, result.y);
}

} // namespace tnp::codegen
