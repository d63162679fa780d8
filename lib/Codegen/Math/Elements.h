// The arithmetic of the primitives, on one element. This is its only definition.
#pragma once

#include "Codegen/Loops/Expr.h"
#include "Core/Primitives.h"

#include <utility>

namespace tnp::codegen {

/// How memory holds `dtype`: signless, and a bool as an i8 that is 0 or 1. A 16-bit float and a
/// complex number are the integer of their bits, which only their arithmetic takes apart.
mlir::Type storageType(mlir::MLIRContext *context, DType dtype);

Expr emitConstant(mlir::ImplicitLocOpBuilder &builder, Scalar value, DType dtype);
Expr emitArithmetic(core::Opcode opcode, DType dtype, llvm::ArrayRef<Expr> operands);
/// Gives an i1.
Expr emitComparison(core::Comparison comparison, DType dtype, Expr a, Expr b);
Expr emitConversion(Expr x, DType from, DType to);
Expr emitCombination(core::Combiner combiner, DType dtype, Expr a, Expr b);

Expr emitPart(Expr z, bool imaginary);
Expr emitComplex(Expr real, Expr imaginary);
/// `a` if it beats `b` or is NaN, else `b`. On x86 that is half the cost of arith.maximumf.
Expr extremum(core::Comparison beats, DType dtype, Expr a, Expr b);
/// The runtime's function for `opcode`.
Expr applyInRuntime(core::Opcode opcode, Expr a, Expr b);

/// An element and its position.
using Candidate = std::pair<Expr, Expr>;
/// The one that `arg_reduce` prefers, in whichever order they come.
Candidate emitArgSelect(core::Combiner combiner, DType dtype, Candidate a, Candidate b);

} // namespace tnp::codegen
