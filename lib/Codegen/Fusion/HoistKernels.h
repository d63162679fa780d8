// Loop-invariant code motion for the calls of kernels.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// Moves the kernels that would store the same tensor on each iteration out of their loops.
void hoistInvariantKernels(mlir::func::FuncOp function);

} // namespace tnp::codegen
