// The arithmetic of bools, integers, float32 and float64, on one element.
#pragma once

#include "Codegen/Math/Elements.h"

namespace tnp::codegen {

Expr computeReals(core::Opcode opcode, DType dtype, llvm::ArrayRef<Expr> operands);
Expr compareReals(core::Comparison comparison, DType dtype, Expr a, Expr b);
Expr convertReal(Expr x, DType from, DType to);

} // namespace tnp::codegen
