// Unpacks the dtypes that no register holds, and leaves the rest to Reals.cpp.
#include "Codegen/Math/Elements.h"

#include "Codegen/Kernels/Kernel.h"

#include "Codegen/Math/Reals.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <array>

using namespace mlir;

namespace tnp::codegen {

using core::Combiner;
using core::Comparison;
using core::isComplex;
using core::isHalf;
using core::Opcode;

Type storageType(MLIRContext *context, DType dtype) {
  if (dtype == float32 || dtype == float64)
    return dtype == float32 ? Type(Float32Type::get(context)) : Float64Type::get(context);
  return IntegerType::get(context, 8 * core::infoOf(dtype).bytes);
}

static TypedAttr storageAttribute(Builder &builder, Scalar value, DType dtype) {
  const Type type = storageType(builder.getContext(), dtype);
  if (isa<FloatType>(type))
    return builder.getFloatAttr(type, core::convertScalar(value, dtype).as<double>());
  std::array<uint64_t, 2> words{};
  core::storeScalar(words.data(), dtype, value);
  return builder.getIntegerAttr(type, APInt(type.getIntOrFloatBitWidth(), words));
}

Expr emitConstant(ImplicitLocOpBuilder &builder, Scalar value, DType dtype) {
  return {builder, arith::ConstantOp::create(builder, storageAttribute(builder, value, dtype))};
}

Expr applyInRuntime(Opcode opcode, Expr a, Expr b) {
  return {a.builder(),
          ordered::ApplyOp::create(a.builder(), a.type(), core::infoOf(opcode).name, a, b)};
}

//===--- 16-bit floats ---===//

static Expr widen(Expr bits, DType dtype) {
  Builder &b = bits.builder();
  if (dtype == float16)
    return bits.cast<arith::BitcastOp>(b.getF16Type()).cast<arith::ExtFOp>(b.getF32Type());
  return (bits.cast<arith::ExtUIOp>(b.getI32Type()) << 16).cast<arith::BitcastOp>(b.getF32Type());
}

static Expr narrow(Expr x, DType dtype) {
  Builder &b = x.builder();
  if (dtype == float16)
    return x.cast<arith::TruncFOp>(b.getF16Type()).cast<arith::BitcastOp>(b.getI16Type());
  const Expr bits = x.cast<arith::BitcastOp>(b.getI32Type());
  const Expr nearest = bits + bits.integer(0x7FFF) + ((bits >> 16) & bits.integer(1));
  return (select(x.isNan(), bits | bits.integer(0x400000), nearest) >> 16)
      .cast<arith::TruncIOp>(b.getI16Type());
}

/// A float64 as a float32 whose last bit shows whether it is inexact, so that rounding that again
/// gives what rounding once would.
static Expr roundToOdd(Expr x) {
  Builder &b = x.builder();
  const Expr nearest = x.cast<arith::TruncFOp>(b.getF32Type()),
             back = nearest.cast<arith::ExtFOp>(x.type());
  const Expr bits = nearest.cast<arith::BitcastOp>(b.getI32Type()), one = bits.integer(1);
  const Expr truncated =
      select(back.apply<math::AbsFOp>() > x.apply<math::AbsFOp>(), bits - one, bits);
  return select(back == x, bits, truncated | one).cast<arith::BitcastOp>(b.getF32Type());
}

//===--- Complex numbers ---===//

Expr emitPart(Expr z, bool imaginary) {
  Builder &b = z.builder();
  const int bits = static_cast<int>(z.type().getIntOrFloatBitWidth() / 2);
  return (imaginary ? z >> bits : z)
      .cast<arith::TruncIOp>(b.getIntegerType(bits))
      .cast<arith::BitcastOp>(bits == 32 ? b.getF32Type() : b.getF64Type());
}

Expr emitComplex(Expr real, Expr imaginary) {
  Builder &b = real.builder();
  const int bits = static_cast<int>(real.type().getIntOrFloatBitWidth());
  const auto spread = [&](Expr part) {
    return part.cast<arith::BitcastOp>(b.getIntegerType(bits))
        .cast<arith::ExtUIOp>(b.getIntegerType(2 * bits));
  };
  const Expr low = spread(real);
  return low | (spread(imaginary) << bits);
}

static std::pair<Expr, Expr> partsOf(Expr z) { return {emitPart(z, false), emitPart(z, true)}; }

/// Smith's method, which divides by the larger part first so that nothing overflows early.
static Expr divideComplex(Expr dividend, Expr divisor) {
  const auto [a, b] = partsOf(dividend);
  const auto [c, d] = partsOf(divisor);
  const Expr isWide = c.apply<math::AbsFOp>() >= d.apply<math::AbsFOp>(), zero = a.zero();
  const Expr larger = select(isWide, c, d), smaller = select(isWide, d, c);
  const Expr ratio = smaller / larger, scale = a.real(1) / (larger + smaller * ratio);
  const Expr isZero = (c == zero) & (d == zero);
  const Expr real = select(isZero, a / zero, select(isWide, a + b * ratio, a * ratio + b) * scale);
  return emitComplex(
      real, select(isZero, b / zero, select(isWide, b - a * ratio, b * ratio - a) * scale));
}

static Expr computeComplex(Opcode opcode, DType dtype, Expr x, Expr y) {
  if (opcode == Opcode::Maximum || opcode == Opcode::Minimum)
    return extremum(opcode == Opcode::Maximum ? Comparison::Gt : Comparison::Lt, dtype, x, y);
  if (opcode == Opcode::Divide)
    return divideComplex(x, y);
  if (!llvm::is_contained(
          {Opcode::Add, Opcode::Subtract, Opcode::Negative, Opcode::Rint, Opcode::Multiply},
          opcode)) {
    const Expr first = emitConversion(x, dtype, complex128);
    return emitConversion(applyInRuntime(opcode, first, emitConversion(y, dtype, complex128)),
                          complex128, dtype);
  }
  const auto [a, b] = partsOf(x);
  const auto [c, d] = partsOf(y);
  const bool multiplies = opcode == Opcode::Multiply;
  const Expr real = multiplies ? a * c - b * d : computeReals(opcode, core::realOf(dtype), {a, c});
  return emitComplex(real, multiplies ? a * d + b * c
                                      : computeReals(opcode, core::realOf(dtype), {b, d}));
}

static Expr compareComplex(Comparison comparison, Expr x, Expr y) {
  const auto [a, b] = partsOf(x);
  const auto [c, d] = partsOf(y);
  if (comparison == Comparison::Eq || comparison == Comparison::Ne)
    return comparison == Comparison::Eq ? (a == c) & (b == d) : (a != c) | (b != d);
  const Expr isOrdered = b.compare(arith::CmpFPredicate::ORD, d);
  return select(a == c, compareReals(comparison, float64, b, d),
                compareReals(comparison, float64, a, c) & isOrdered);
}

//===--- Every dtype ---===//

Expr emitArithmetic(Opcode opcode, DType dtype, ArrayRef<Expr> operands) {
  if (isComplex(dtype))
    return computeComplex(opcode, dtype, operands.front(), operands.back());
  if (!isHalf(dtype))
    return computeReals(opcode, dtype, operands);
  const auto wide = llvm::map_to_vector(operands, [&](Expr x) { return widen(x, dtype); });
  return narrow(computeReals(opcode, float32, wide), dtype);
}

Expr emitComparison(Comparison comparison, DType dtype, Expr a, Expr b) {
  if (isComplex(dtype))
    return compareComplex(comparison, a, b);
  return isHalf(dtype) ? compareReals(comparison, float32, widen(a, dtype), widen(b, dtype))
                       : compareReals(comparison, dtype, a, b);
}

Expr emitConversion(Expr x, DType from, DType to) {
  if (from == to && to != bool_)
    return x;
  if (isHalf(from))
    return emitConversion(widen(x, from), float32, to);
  if (isComplex(to)) {
    const DType source = core::realOf(from), part = core::realOf(to);
    const Expr real = emitConversion(isComplex(from) ? emitPart(x, false) : x, source, part);
    return emitComplex(real, isComplex(from) ? emitConversion(emitPart(x, true), source, part)
                                             : real.zero());
  }
  if (isComplex(from)) {
    const Expr real = emitConversion(emitPart(x, false), core::realOf(from), to);
    return to == bool_ ? real | emitConversion(emitPart(x, true), core::realOf(from), to) : real;
  }
  if (isHalf(to))
    return narrow(from == float64 && to == float16 ? roundToOdd(x) : convertReal(x, from, float32),
                  to);
  return convertReal(x, from, to);
}

static Expr isNan(DType dtype, Expr x) {
  return isa<FloatType>(x.type()) ? x.isNan() : emitComparison(Comparison::Ne, dtype, x, x);
}

Expr extremum(Comparison beats, DType dtype, Expr a, Expr b) {
  const Expr winner = select(emitComparison(beats, dtype, a, b), a, b);
  return core::isInexact(dtype) ? select(isNan(dtype, a), a, winner) : winner;
}

Expr emitCombination(Combiner combiner, DType dtype, Expr a, Expr b) {
  return emitArithmetic(core::opcodeOf(combiner), dtype, {a, b});
}

Candidate emitArgSelect(Combiner combiner, DType dtype, Candidate a, Candidate b) {
  const bool isMax = combiner == Combiner::Max;
  // A NaN beats every number.
  const auto beats = [&](Expr x, Expr y) {
    const Expr yields = emitComparison(isMax ? Comparison::Le : Comparison::Ge, dtype, x, y);
    const Expr exceeds = yields ^ yields.integer(1);
    return core::isInexact(dtype) ? exceeds & emitComparison(Comparison::Eq, dtype, y, y) : exceeds;
  };
  const Expr earlier = a.second < b.second, loses = beats(b.first, a.first);
  Value(earlier).getDefiningOp()->setAttr(kEarlierAttribute, earlier.builder().getUnitAttr());
  const Expr holds = loses ^ loses.integer(1),
             wins = select(earlier, holds, beats(a.first, b.first));
  return {select(wins, a.first, b.first), select(wins, a.second, b.second)};
}

} // namespace tnp::codegen
