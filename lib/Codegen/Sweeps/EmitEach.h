// What the passes that emit kernels have in common.
#pragma once

#include "Kernel/Kernel.h"

namespace tnp::codegen {

/// Has `emit` put code before each kernel under `root`, and then erases the kernel. It first checks
/// that the kernel is on buffers, and that the stages of a sweep keep to their rows.
mlir::LogicalResult
emitEachKernel(mlir::Operation *root,
               llvm::function_ref<mlir::LogicalResult(kernel::KernelOpInterface)> emit);

} // namespace tnp::codegen
