// What the passes that emit kernels have in common.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace tnp::codegen {

/// Has `emit` put code before the end of each kernel, which is on buffers, and then erases the ops
/// that were there, and the stages.
mlir::LogicalResult replaceKernels(
    mlir::ModuleOp module,
    llvm::function_ref<mlir::LogicalResult(mlir::func::FuncOp, mlir::SymbolTable &)> emit);

} // namespace tnp::codegen
