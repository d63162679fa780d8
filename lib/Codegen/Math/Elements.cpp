// Computes 16-bit floats as float32 and complex numbers by parts, and leaves the rest to Reals.cpp.
#include "Codegen/Math/Elements.h"

#include "Codegen/Math/Reals.h"
#include "Core/Assert.h"
#include "NDArray/IR/Types.h"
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
  if (core::isFloat(dtype))
    return nd::typeOf(context, dtype);
  return IntegerType::get(context, 8 * core::infoOf(dtype).bytes);
}

static TypedAttr storageAttribute(Builder &builder, Scalar value, DType dtype) {
  const Type type = storageType(builder.getContext(), dtype);
  std::array<uint64_t, 2> words{};
  core::storeScalar(words.data(), dtype, value);
  const APInt bits(type.getIntOrFloatBitWidth(), words);
  if (auto real = dyn_cast<FloatType>(type))
    return builder.getFloatAttr(type, APFloat(real.getFloatSemantics(), bits));
  return builder.getIntegerAttr(type, bits);
}

Expr emitConstant(ImplicitLocOpBuilder &builder, Scalar value, DType dtype) {
  return {builder, arith::ConstantOp::create(builder, storageAttribute(builder, value, dtype))};
}

ValueRange emitApply(Opcode opcode, ArrayRef<Expr> operands, size_t resultCount) {
  return ordered::ApplyOp::create(operands[0].builder(),
                                  SmallVector<Type>(resultCount, operands[0].type()),
                                  core::infoOf(opcode).name, llvm::to_vector_of<Value>(operands))
      .getResults();
}

//===--- 16-bit floats ---===//

// A 16-bit float is only ever converted to and from float32, which `tnp-expand-half-floats` relies
// on. No fast-math flag is set, so that no fold skips the rounding between two steps.

static Expr widen(Expr x) { return x.cast<arith::ExtFOp>(x.builder().getF32Type()); }

static Expr narrow(Expr x, DType dtype) {
  TNP_ASSERT(x.type().isF32() && isHalf(dtype), "only a float32 is rounded to a 16-bit float");
  return x.cast<arith::TruncFOp>(storageType(x.type().getContext(), dtype));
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

static Complex partsOf(Expr z) { return {emitPart(z, false), emitPart(z, true)}; }

Complex operator*(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

// Smith's method, which divides by the larger part first so that nothing overflows early.
Complex operator/(Complex dividend, Complex divisor) {
  const auto [a, b] = dividend;
  const auto [c, d] = divisor;
  const Expr isWide = c.apply<math::AbsFOp>() >= d.apply<math::AbsFOp>(), zero = a.zero();
  const Expr larger = select(isWide, c, d), smaller = select(isWide, d, c);
  const Expr ratio = smaller / larger, scale = a.real(1) / (larger + smaller * ratio);
  const Expr isZero = (c == zero) & (d == zero);
  return {select(isZero, a / zero, select(isWide, a + b * ratio, a * ratio + b) * scale),
          select(isZero, b / zero, select(isWide, b - a * ratio, b * ratio - a) * scale)};
}

/// ComplexMath.cpp has the elementary functions in float64 alone. A complex64 is rounded from that.
static Complex applyInFloat64(Opcode opcode, DType part, ArrayRef<Expr> operands) {
  SmallVector<Expr> parts;
  for (const Expr z : operands)
    for (const bool imaginary : {false, true})
      parts.push_back(convertReal(emitPart(z, imaginary), part, float64));
  const ValueRange wide = emitApply(opcode, parts, 2);
  ImplicitLocOpBuilder &b = operands[0].builder();
  return {convertReal({b, wide[0]}, float64, part), convertReal({b, wide[1]}, float64, part)};
}

static Complex computeParts(Opcode opcode, DType part, ArrayRef<Expr> operands) {
  if (!llvm::is_contained({Opcode::Add, Opcode::Subtract, Opcode::Negative, Opcode::Rint,
                           Opcode::Multiply, Opcode::Divide},
                          opcode))
    return applyInFloat64(opcode, part, operands);
  const Complex a = partsOf(operands.front()), b = partsOf(operands.back());
  if (opcode == Opcode::Multiply || opcode == Opcode::Divide)
    return opcode == Opcode::Multiply ? a * b : a / b;
  return {computeReals(opcode, part, {a.x, b.x}), computeReals(opcode, part, {a.y, b.y})};
}

static Expr computeComplex(Opcode opcode, DType dtype, ArrayRef<Expr> operands) {
  if (opcode == Opcode::Maximum || opcode == Opcode::Minimum)
    return extremum(opcode == Opcode::Maximum ? Comparison::Gt : Comparison::Lt, dtype, operands[0],
                    operands[1]);
  const Complex z = computeParts(opcode, core::realOf(dtype), operands);
  return emitComplex(z.x, z.y);
}

/// NumPy's order: by the real parts, and then by the imaginary ones. A NaN in either has no place.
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
  TNP_ASSERT(std::ssize(operands) == core::infoOf(opcode).arity &&
                 operands[0].type() == storageType(operands[0].type().getContext(), dtype),
             "the operands are as many as the opcode takes, and stored as the dtype is");
  if (isComplex(dtype))
    return computeComplex(opcode, dtype, operands);
  if (!isHalf(dtype))
    return computeReals(opcode, dtype, operands);
  return narrow(computeReals(opcode, float32, llvm::map_to_vector(operands, widen)), dtype);
}

Expr emitComparison(Comparison comparison, DType dtype, Expr a, Expr b) {
  if (isComplex(dtype))
    return compareComplex(comparison, a, b);
  return isHalf(dtype) ? compareReals(comparison, float32, widen(a), widen(b))
                       : compareReals(comparison, dtype, a, b);
}

Expr emitConversion(Expr x, DType from, DType to) {
  // A bool is converted even to itself, which makes every true byte 1.
  if (from == to && to != bool_)
    return x;
  if (isHalf(from))
    return emitConversion(widen(x), float32, to);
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
  // As in NumPy and ml_dtypes, float64 rounds once to float16, but by way of float32 to bfloat16.
  if (isHalf(to))
    return narrow(from == float64 && to == float16 ? roundToOdd(x) : convertReal(x, from, float32),
                  to);
  return convertReal(x, from, to);
}

static Expr isNan(DType dtype, Expr x) {
  return isComplex(dtype) ? compareComplex(Comparison::Ne, x, x) : x.isNan();
}

Expr extremum(Comparison beats, DType dtype, Expr a, Expr b) {
  TNP_ASSERT(!isHalf(dtype), "a 16-bit float is compared as a float32");
  const Expr winner = select(emitComparison(beats, dtype, a, b), a, b);
  return core::isInexact(dtype) ? select(isNan(dtype, a), a, winner) : winner;
}

Expr emitCombination(Combiner combiner, DType dtype, Expr a, Expr b) {
  return emitArithmetic(core::opcodeOf(combiner), dtype, {a, b});
}

Candidate emitArgSelect(Combiner combiner, DType dtype, Candidate term, Candidate best) {
  const bool isMax = combiner == Combiner::Max;
  // A NaN beats every number.
  const auto beats = [&](Expr x, Expr y) {
    const Expr yields = emitComparison(isMax ? Comparison::Le : Comparison::Ge, dtype, x, y);
    const Expr exceeds = yields ^ yields.integer(1);
    return core::isInexact(dtype) ? exceeds & emitComparison(Comparison::Eq, dtype, y, y) : exceeds;
  };
  const Expr earlier = term.second.apply<ordered::PrecedesOp>(best.second);
  // The earlier one wins a tie.
  const Expr loses = beats(best.first, term.first), holds = loses ^ loses.integer(1),
             wins = select(earlier, holds, beats(term.first, best.first));
  return {select(wins, term.first, best.first), select(wins, term.second, best.second)};
}

} // namespace tnp::codegen
