// What tells the code of a kernel from that around it, once `tnp-inline-small-kernels` has run.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// On a loop of a kernel that has been copied into its caller.
inline constexpr llvm::StringLiteral kInlinedLoopAttribute = "tnp.inlined";

/// Whether `function` is a kernel with run-time extents.
bool takesSymbols(mlir::func::FuncOp function);

} // namespace tnp::codegen
