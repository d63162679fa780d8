// The arithmetic of bools, integers, float32 and float64, on one element.
#include "Codegen/Math/Reals.h"

#include "Core/Assert.h"
#include "Core/Powers.h"

#include <array>
#include <cmath>

using namespace mlir;

namespace tnp::codegen {

using core::Comparison;
using core::Opcode;

static bool isUnsigned(DType dtype) { return core::kindOf(dtype) < core::Kind::Signed; }

Expr compareReals(Comparison comparison, DType dtype, Expr a, Expr b) {
  using arith::CmpIPredicate;
  switch (comparison) {
  case Comparison::Eq:
    return a == b;
  case Comparison::Ne:
    return a != b;
  case Comparison::Lt:
    return isUnsigned(dtype) ? a.compare(CmpIPredicate::ult, b) : a < b;
  case Comparison::Le:
    return isUnsigned(dtype) ? a.compare(CmpIPredicate::ule, b) : a <= b;
  case Comparison::Gt:
    return isUnsigned(dtype) ? a.compare(CmpIPredicate::ugt, b) : a > b;
  case Comparison::Ge:
    return isUnsigned(dtype) ? a.compare(CmpIPredicate::uge, b) : a >= b;
  }
  llvm_unreachable("unknown comparison");
}

namespace {
struct Division {
  Expr quotient, remainder;
};
} // namespace

/// Python's divmod: it derives the quotient from the exact remainder, so that the two agree.
static Division divideFloats(Expr a, Expr b) {
  const Expr zero = a.zero(), one = a.real(1);
  const Expr truncated = a % b;
  // C's remainder has the sign of the dividend, and Python's that of the divisor.
  const Expr wrongSign = (truncated != zero) & ((b < zero) ^ (truncated < zero));
  const Expr estimate = (a - truncated) / b - select(wrongSign, one, zero);
  // The estimate is a whole number but for its rounding error, so take the nearest one.
  const Expr below = estimate.apply<math::FloorOp>();
  const Expr nearest = select(estimate - below > a.real(0.5), below + one, below);
  const Expr exact = a / b;
  const Expr quotient = select(estimate == zero, zero.apply<math::CopySignOp>(exact), nearest);
  const Expr remainder = select(wrongSign, truncated + b, truncated);
  return {select(b == zero, exact, quotient),
          select(truncated == zero, zero.apply<math::CopySignOp>(b), remainder)};
}

/// The hardware traps on a divisor of 0, and on -1 under the most negative integer.
static Division divideIntegers(DType dtype, Expr a, Expr b) {
  const Expr zero = a.zero(), one = a.integer(1);
  if (isUnsigned(dtype)) {
    const Expr divisor = select(b == zero, one, b);
    return {select(b == zero, zero, a.apply<arith::DivUIOp>(divisor)),
            a.apply<arith::RemUIOp>(divisor)};
  }
  const Expr traps = (b == zero) | (b == a.integer(-1));
  const Expr divisor = select(traps, one, b);
  const Expr truncated = a % divisor;
  const Expr wrongSign = (truncated != zero) & ((truncated ^ b) < zero);
  // Where the hardware would trap, the product is the quotient: 0, or the wrapped negative.
  return {select(traps, a * b, a / divisor - select(wrongSign, one, zero)),
          truncated + select(wrongSign, b, zero)};
}

static Division divide(DType dtype, Expr a, Expr b) {
  return core::isFloat(dtype) ? divideFloats(a, b) : divideIntegers(dtype, a, b);
}

/// Squares and multiplies, for each bit of the exponent.
static Expr integerPower(DType dtype, Expr base, Expr exponent) {
  const Expr zero = base.zero(), one = base.integer(1);
  Expr power = one, square = base;
  for (int bit = 0; bit < 8 * core::infoOf(dtype).bytes; ++bit, square = square * square)
    power = select(((exponent >> bit) & one) == one, power * square, power);
  if (isUnsigned(dtype))
    return power;
  // A negative power is a fraction, which truncates to 0, unless the base is 1 or -1.
  return select((exponent < zero) & (base != one) & (base != base.integer(-1)), zero, power);
}

/// Some exponents have a short formula. It applies whether or not the exponent is a constant, so
/// that the bits are the same, but only then does LLVM drop the rest.
static Expr floatPower(Expr base, Expr exponent) {
  const Expr infinity = base.real(std::numeric_limits<double>::infinity());
  const Expr square = base * base, inverse = base.real(1) / base;
  // The last product takes in the rounding error of its factors, and so rounds all but correctly:
  // 10 ** -2 is 0.01. That error is not finite where the power is 0 or infinite.
  const Expr squareError = fma(base, base, -square),
             inverseError = fma(-inverse, base, base.real(1)) * inverse;
  const auto product = [&](Expr a, Expr b, Expr error) {
    return fma(a, b, select(error.apply<math::AbsFOp>() < infinity, error, base.zero()));
  };
  // Adding zero turns -0 into the +0 that a power gives.
  const Expr root = (base + base.zero()).apply<math::SqrtOp>();
  const std::array formulas{product(inverse, inverse, (inverseError + inverseError) * inverse),
                            inverse,
                            select(base == -infinity, infinity, root),
                            square,
                            product(square, base, squareError * base),
                            product(square, square, (squareError + squareError) * square)};
  static_assert(core::kCheapExponents == std::to_array<double>({-2, -1, 0.5, 2, 3, 4}),
                "each cheap exponent needs its formula, in the same order");
  Expr power = base.apply<math::PowFOp>(exponent);
  for (const auto [value, formula] : llvm::zip_equal(core::kCheapExponents, formulas))
    power = select(exponent == base.real(value), formula, power);
  return power;
}

/// Scales by a power of two, so that no square overflows or vanishes. One Newton step on the exact
/// residual then rounds all but correctly.
static Expr hypot(Expr a, Expr b) {
  const Expr x = a.apply<math::AbsFOp>(), y = b.apply<math::AbsFOp>(), one = a.real(1);
  const Expr larger = select(x < y, y, x), smaller = select(x < y, x, y);
  // Squares of numbers within 2^limit of 1 keep their residuals, and 2^shift brings all others
  // there.
  const int limit = a.type().isF32() ? 30 : 400, shift = a.type().isF32() ? 90 : 700;
  const auto power = [&](int exponent) { return a.real(std::ldexp(1, exponent)); };
  const Expr scale = select(larger > power(limit), power(-shift),
                            select(larger < power(-limit), power(shift), one));
  const Expr p = larger * scale, q = smaller * scale, pp = p * p;
  const Expr root = fma(q, q, pp).apply<math::SqrtOp>();
  const Expr residual = fma(q, q, fma(-root, root, pp)) + fma(p, p, -pp);
  const Expr length = select(root == a.zero(), root, (root + residual / (root + root)) / scale);
  const Expr infinity = a.real(std::numeric_limits<double>::infinity());
  return select((x == infinity) | (y == infinity), infinity, length);
}

/// The magnitude of the most negative integer is right if it is read as unsigned, as Gcd.cpp does.
static Expr gcd(DType dtype, Expr a, Expr b) {
  const std::array magnitudes{computeReals(Opcode::Abs, dtype, a),
                              computeReals(Opcode::Abs, dtype, b)};
  return {a.builder(), emitApply(Opcode::Gcd, magnitudes, 1).front()};
}

/// The hardware takes the count modulo the width.
template <class Shift> static Expr shift(Expr x, Expr count) {
  const Expr last = x.integer(x.type().getIntOrFloatBitWidth() - 1);
  const Expr shifted = x.apply<Shift>(count.apply<arith::MinUIOp>(last));
  if (std::same_as<Shift, arith::ShRSIOp>)
    return shifted;
  return select(count.compare(arith::CmpIPredicate::ugt, last), x.zero(), shifted);
}

/// Threefry-2x32-20 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3"). It needs only
/// 32-bit additions and rotations, which every vector unit has.
static Expr threefry(Expr key, Expr counter) {
  constexpr std::array kRotations{13, 15, 26, 6, 17, 29, 16, 24};
  constexpr int64_t kParity = 0x1BD11BDA;
  const Type word = key.builder().getI32Type();
  const auto low = [&](Expr x) { return x.cast<arith::TruncIOp>(word); };
  const auto widen = [&](Expr x) { return x.cast<arith::ExtUIOp>(key.type()); };

  const Expr k0 = low(key), k1 = low(key >> 32);
  const std::array keys{k0, k1, k0 ^ k1 ^ k0.integer(kParity)};
  Expr x0 = low(counter) + k0, x1 = low(counter >> 32) + k1;
  for (int round = 0; round < 20; ++round) {
    const int rotation = kRotations[round % 8];
    x0 = x0 + x1;
    x1 = ((x1 << rotation) | (x1 >> (32 - rotation))) ^ x0;
    if (const int injection = (round + 1) / 4; round % 4 == 3) {
      x0 = x0 + keys[injection % 3];
      x1 = x1 + keys[(injection + 1) % 3] + x1.integer(injection);
    }
  }
  return widen(x0) | (widen(x1) << 32);
}

Expr computeReals(Opcode opcode, DType dtype, ArrayRef<Expr> operands) {
  TNP_ASSERT(!core::isHalf(dtype) && !core::isComplex(dtype), "Elements.cpp unpacks other dtypes");
  const Expr a = operands.front(), b = operands.back();
  switch (opcode) {
  case Opcode::Add:
    return a + b;
  case Opcode::Subtract:
    return a - b;
  case Opcode::Multiply:
    return a * b;
  case Opcode::Divide:
    return a / b;
  case Opcode::FloorDivide:
    return divide(dtype, a, b).quotient;
  case Opcode::Remainder:
    return divide(dtype, a, b).remainder;
  case Opcode::Maximum:
    return extremum(Comparison::Gt, dtype, a, b);
  case Opcode::Minimum:
    return extremum(Comparison::Lt, dtype, a, b);
  case Opcode::Gcd:
    return gcd(dtype, a, b);
  case Opcode::Negative:
    return -a;
  case Opcode::Abs:
    if (core::isFloat(dtype))
      return a.apply<math::AbsFOp>();
    return isUnsigned(dtype) ? a : a.apply<arith::MaxSIOp>(-a);
  case Opcode::Exp:
    return a.apply<math::ExpOp>();
  case Opcode::Log:
    return a.apply<math::LogOp>();
  case Opcode::Tanh:
    return a.apply<math::TanhOp>();
  case Opcode::Sqrt:
    return a.apply<math::SqrtOp>();
  case Opcode::Floor:
    return a.apply<math::FloorOp>();
  case Opcode::Ceil:
    return a.apply<math::CeilOp>();
  case Opcode::Trunc:
    return a.apply<math::TruncOp>();
  case Opcode::Rint:
    return a.apply<math::RoundEvenOp>();
  case Opcode::Cbrt:
    return a.apply<math::CbrtOp>();
  case Opcode::Erf:
    return a.apply<math::ErfOp>();
  case Opcode::Erfc:
    return a.apply<math::ErfcOp>();
  case Opcode::Exp2:
    return a.apply<math::Exp2Op>();
  case Opcode::Expm1:
    return a.apply<math::ExpM1Op>();
  case Opcode::Log2:
    return a.apply<math::Log2Op>();
  case Opcode::Log10:
    return a.apply<math::Log10Op>();
  case Opcode::Log1p:
    return a.apply<math::Log1pOp>();
  case Opcode::Sin:
    return a.apply<math::SinOp>();
  case Opcode::Cos:
    return a.apply<math::CosOp>();
  case Opcode::Tan:
    return a.apply<math::TanOp>();
  case Opcode::Asin:
    return a.apply<math::AsinOp>();
  case Opcode::Acos:
    return a.apply<math::AcosOp>();
  case Opcode::Atan:
    return a.apply<math::AtanOp>();
  case Opcode::Sinh:
    return a.apply<math::SinhOp>();
  case Opcode::Cosh:
    return a.apply<math::CoshOp>();
  case Opcode::Asinh:
    return a.apply<math::AsinhOp>();
  case Opcode::Acosh:
    return a.apply<math::AcoshOp>();
  case Opcode::Atanh:
    return a.apply<math::AtanhOp>();
  case Opcode::Atan2:
    return a.apply<math::Atan2Op>(b);
  case Opcode::Copysign:
    return a.apply<math::CopySignOp>(b);
  case Opcode::Hypot:
    return hypot(a, b);
  case Opcode::Power:
    return core::isFloat(dtype) ? floatPower(a, b) : integerPower(dtype, a, b);
  case Opcode::BitwiseAnd:
    return a & b;
  case Opcode::BitwiseOr:
    return a | b;
  case Opcode::BitwiseXor:
    return a ^ b;
  case Opcode::LeftShift:
    return shift<arith::ShLIOp>(a, b);
  case Opcode::RightShift:
    return isUnsigned(dtype) ? shift<arith::ShRUIOp>(a, b) : shift<arith::ShRSIOp>(a, b);
  case Opcode::RandomBits:
    return threefry(a, b);
  }
  llvm_unreachable("unknown opcode");
}

/// LLVM's own saturating casts are not vectorized on x86.
static Expr saturate(Expr x, DType to, Type type) {
  // The plain cast is poison out of range, which the selects then never take.
  const Expr cast = isUnsigned(to) ? x.cast<arith::FPToUIOp>(type) : x.cast<arith::FPToSIOp>(type);
  const Scalar lowest = core::lowest(to), highest = core::highest(to);
  Expr result = select(x.isNan(), cast.zero(), cast);
  result = select(x <= x.real(lowest.as<double>()), emitConstant(x.builder(), lowest, to), result);
  return select(x >= x.real(highest.as<double>()), emitConstant(x.builder(), highest, to), result);
}

Expr convertReal(Expr x, DType from, DType to) {
  const Type type = storageType(x.type().getContext(), to);
  const bool widens = core::infoOf(to).bytes > core::infoOf(from).bytes;
  if (to == bool_)
    return (x != x.zero()).cast<arith::ExtUIOp>(type);
  if (type == x.type())
    return x;
  if (core::isFloat(from) && core::isFloat(to))
    return widens ? x.cast<arith::ExtFOp>(type) : x.cast<arith::TruncFOp>(type);
  if (core::isFloat(from))
    return saturate(x, to, type);
  if (core::isFloat(to))
    return isUnsigned(from) ? x.cast<arith::UIToFPOp>(type) : x.cast<arith::SIToFPOp>(type);
  if (!widens)
    return x.cast<arith::TruncIOp>(type);
  return isUnsigned(from) ? x.cast<arith::ExtUIOp>(type) : x.cast<arith::ExtSIOp>(type);
}

} // namespace tnp::codegen
