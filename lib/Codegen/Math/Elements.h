// The arithmetic of the primitives, on one element. This is its only definition.
#pragma once

#include "Codegen/Loops/Expr.h"
#include "Core/Primitives.h"

#include <utility>

namespace tnp::codegen {

/// How memory holds `dtype`: integers are signless, and a bool is an i8 that is 0 or 1. A complex
/// number is the integer of its bits, since a vector cannot hold MLIR's complex type.
mlir::Type storageType(mlir::MLIRContext *context, DType dtype);

Expr emitConstant(mlir::ImplicitLocOpBuilder &builder, Scalar value, DType dtype);
Expr emitArithmetic(core::Opcode opcode, DType dtype, llvm::ArrayRef<Expr> operands);
/// Gives an i1.
Expr emitComparison(core::Comparison comparison, DType dtype, Expr a, Expr b);
Expr emitConversion(Expr x, DType from, DType to);
Expr emitCombination(core::Combiner combiner, DType dtype, Expr a, Expr b);

/// x + iy, by its parts.
struct Complex {
  Expr x, y;
};

Complex operator*(Complex a, Complex b);
Complex operator/(Complex dividend, Complex divisor);

/// Between the parts of a complex number and the integer that stores it.
Expr emitPart(Expr z, bool imaginary);
Expr emitComplex(Expr real, Expr imaginary);

/// `a` if it beats `b` or is NaN, else `b`. On x86 that is half the cost of arith.maximumf.
Expr extremum(core::Comparison beats, DType dtype, Expr a, Expr b);
/// An `ordered.apply` of `opcode`.
mlir::ValueRange emitApply(core::Opcode opcode, llvm::ArrayRef<Expr> operands, size_t resultCount);

/// An element and its position.
using Candidate = std::pair<Expr, Expr>;
/// The one that `arg_reduce` prefers of a new `term` and the `best` so far, whichever is earlier.
Candidate emitArgSelect(core::Combiner combiner, DType dtype, Candidate term, Candidate best);

} // namespace tnp::codegen
