// The arithmetic of the primitives, on one element.
#include "Codegen/Lowering/Elements.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <array>

using namespace mlir;

namespace tnp::codegen {
using core::Combiner;
using core::Comparison;
using core::Kind;
using core::Opcode;

static bool isUnsigned(DType dtype) { return core::kindOf(dtype) < Kind::Signed; }

Type storageType(MLIRContext *context, DType dtype) {
  if (core::isFloat(dtype))
    return dtype == float32 ? Type(Float32Type::get(context)) : Float64Type::get(context);
  return IntegerType::get(context, 8 * core::infoOf(dtype).bytes);
}

Expr emitConstant(ImplicitLocOpBuilder &builder, Scalar value, DType dtype) {
  const Type type = storageType(builder.getContext(), dtype);
  const TypedAttr attribute = core::isFloat(dtype)
                                  ? TypedAttr(builder.getFloatAttr(type, value.as<double>()))
                                  : builder.getIntegerAttr(type, value.as<int64_t>());
  return {builder, arith::ConstantOp::create(builder, attribute)};
}

Expr emitComparison(Comparison comparison, DType dtype, Expr a, Expr b) {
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

/// `a` if it beats `b` or is NaN, else `b`. On x86 that is half the cost of arith.maximumf.
static Expr extremum(Comparison beats, DType dtype, Expr a, Expr b) {
  const Expr winner = select(emitComparison(beats, dtype, a, b), a, b);
  return core::isFloat(dtype) ? select(a.isNan(), a, winner) : winner;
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
  const Expr wrongSign = (truncated != zero) & ((b < zero) ^ (truncated < zero));
  const Expr estimate = (a - truncated) / b - select(wrongSign, one, zero);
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
  return {select(traps, a * b, a / divisor - select(wrongSign, one, zero)),
          truncated + select(wrongSign, b, zero)};
}

static Division divide(DType dtype, Expr a, Expr b) {
  return core::isFloat(dtype) ? divideFloats(a, b) : divideIntegers(dtype, a, b);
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

Expr emitArithmetic(Opcode opcode, DType dtype, ArrayRef<Expr> operands) {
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
  case Opcode::RandomBits:
    return threefry(a, b);
  }
  llvm_unreachable("unknown opcode");
}

/// LLVM's own saturating casts are not vectorized on x86.
static Expr saturate(Expr x, DType to, Type type) {
  const Expr cast = isUnsigned(to) ? x.cast<arith::FPToUIOp>(type) : x.cast<arith::FPToSIOp>(type);
  const Scalar lowest = core::lowest(to), highest = core::highest(to);
  Expr result = select(x.isNan(), cast.zero(), cast);
  result = select(x <= x.real(lowest.as<double>()), emitConstant(x.builder(), lowest, to), result);
  return select(x >= x.real(highest.as<double>()), emitConstant(x.builder(), highest, to), result);
}

Expr emitConversion(Expr x, DType from, DType to) {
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

Expr emitCombination(Combiner combiner, DType dtype, Expr a, Expr b) {
  constexpr std::array kOpcodeOf{Opcode::Add, Opcode::Multiply, Opcode::Maximum, Opcode::Minimum};
  return emitArithmetic(kOpcodeOf[llvm::to_underlying(combiner)], dtype, {a, b});
}

Candidate emitContest(Combiner combiner, DType dtype, Candidate a, Candidate b) {
  const Comparison beats = combiner == Combiner::Max ? Comparison::Gt : Comparison::Lt;
  const Expr earlier = a.second < b.second;
  Expr wins = emitComparison(beats, dtype, a.first, b.first) | ((a.first == b.first) & earlier);
  if (core::isFloat(dtype))
    wins = wins | (a.first.isNan() & (earlier | (b.first == b.first)));
  return {select(wins, a.first, b.first), select(wins, a.second, b.second)};
}

} // namespace tnp::codegen
