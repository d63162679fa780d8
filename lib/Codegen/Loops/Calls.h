// What generated code relies on: its buffers, its stack, and the runtime's functions.
#pragma once

#include "Codegen/Kernels/Node.h"
#include "Kernel/Kernel.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"

namespace tnp::codegen {

/// A pointer to `count` values of `type`, reserved once by the task or function that encloses
/// the builder's insertion point, however many loops lie between.
mlir::Value allocateInTask(mlir::ImplicitLocOpBuilder &builder, mlir::Type type, int64_t count);

/// Calls the runtime's function `name`, and declares it in the enclosing module if need be.
mlir::ValueRange callRuntime(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef name,
                             mlir::TypeRange results, mlir::ValueRange arguments);

/// A global that holds `text` and a zero.
void defineString(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef name, llvm::StringRef text);

/// The address of a memref's first element.
mlir::Value pointerOf(mlir::ImplicitLocOpBuilder &builder, mlir::Value memref,
                      unsigned addressSpace = 0);

/// The inputs and outputs of a `kernel` on buffers.
llvm::SmallVector<Buffer, 0> buffersOf(mlir::ImplicitLocOpBuilder &builder,
                                       kernel::DispatchOp kernel);

/// Has the runtime do what `op` does, from one row-major buffer to another.
void callSort(mlir::ImplicitLocOpBuilder &builder, ordered::SortOp op, mlir::Value input,
              mlir::Value output);

} // namespace tnp::codegen
