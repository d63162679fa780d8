// The function around kernels: what may stand between them, and how it takes its buffers.
#pragma once

#include "Kernel/Kernel.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// On an argument or result of an eager kernel: a strided layout.
inline constexpr llvm::StringLiteral kStridesAttribute = "tnp.strides";
/// On the argument that holds a function's intermediate values.
inline constexpr llvm::StringLiteral kArenaAttribute = "tnp.arena";

/// Whether `op` is a kernel, or can stand between kernels: control flow, the scalars that steer it,
/// and calls of the runtime.
bool staysBetweenKernels(mlir::Operation *op);

/// The kernels under `root` that are no stage of a sweep, in their order.
llvm::SmallVector<kernel::KernelOpInterface> kernelsIn(mlir::Operation *root);

/// Gives the new `kernel` its body, which takes the `arguments` as tensors.
mlir::Block &addBody(mlir::Operation *kernel, mlir::TypeRange arguments);

/// The arguments of `function` that come before the values of its symbols.
mlir::ValueRange arrayArgumentsOf(mlir::func::FuncOp function);

/// Fails, with a diagnostic, unless `function` is one block, from tensors and symbols to tensors,
/// and its ties are valid.
mlir::LogicalResult verifyOnTensors(mlir::func::FuncOp function);

/// For each result of `function`: the argument that is tied to it, or null.
llvm::SmallVector<mlir::Value> tiedArgumentsOf(mlir::func::FuncOp function);

/// Whether `type` is a strided memref that starts at its address.
bool isBufferType(mlir::Type type);

/// The buffer that holds a `tensor`; row-major if there is no `layout`.
mlir::MemRefType bufferType(mlir::Type tensor, mlir::MemRefLayoutAttrInterface layout = {});

} // namespace tnp::codegen
