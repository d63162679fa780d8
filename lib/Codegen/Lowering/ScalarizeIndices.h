// Keeps the integer arithmetic that steers a function out of its kernels.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// Replaces each read of a tensor without axes by scalar ops, if the tensor is computed from
/// nothing but loop indices, extents and constants.
void scalarizeIndices(mlir::func::FuncOp function);

} // namespace tnp::codegen
