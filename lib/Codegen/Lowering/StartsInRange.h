// Finds the starts of gathers and scatters that need neither wrapping nor clamping.
#pragma once

#include "mlir/IR/Operation.h"

namespace tnp::codegen {

using OperandSet = llvm::DenseSet<mlir::OpOperand *>;

/// Those in `root` that follow a loop's index, and whose windows surely lie inside their arrays.
/// It takes the ranges of symbols from the `with_extents` ops, so those must still be there.
OperandSet findStartsInRange(mlir::Operation *root);

} // namespace tnp::codegen
