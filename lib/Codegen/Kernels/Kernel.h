// What marks a kernel, and how it takes its buffers.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// On a function of linalg ops that becomes one loop nest.
inline constexpr llvm::StringLiteral kKernelAttribute = "tnp.kernel";
/// On an argument or result of an eager kernel: a strided layout.
inline constexpr llvm::StringLiteral kStridesAttribute = "tnp.strides";
/// On a call whose result is an update of its first operand. The kernel writes only what changes,
/// so the result's buffer must hold the rest.
inline constexpr llvm::StringLiteral kUpdatedAttribute = "tnp.updated";
/// On a kernel that calls others, its stages, for one tile of rows after another.
inline constexpr llvm::StringLiteral kSweepAttribute = "tnp.sweep";
/// On a stage, in the place of `tnp.kernel`. It stays on tensors.
inline constexpr llvm::StringLiteral kStageAttribute = "tnp.stage";
/// On the argument that holds a function's intermediate values.
inline constexpr llvm::StringLiteral kArenaAttribute = "tnp.arena";

inline bool isKernel(mlir::func::FuncOp function) { return function->hasAttr(kKernelAttribute); }

/// The one op of a kernel that `tnp-outline-ordered-ops` has made, or null.
mlir::Operation *soleOpOf(mlir::func::FuncOp kernel);

/// A new kernel, as yet without a type and a body.
mlir::func::FuncOp createKernel(mlir::SymbolTable &symbols, mlir::Location location,
                                const llvm::Twine &name);

/// Whether `op` computes elements, which only kernels do.
bool goesIntoKernel(mlir::Operation *op);

/// Whether `op` can stand between the calls of kernels: control flow, and the scalars that steer
/// it.
bool staysInHost(mlir::Operation *op);

/// Fails, with a diagnostic, unless `function` is one block, from and to tensors of static shape.
mlir::LogicalResult verifyOnTensors(mlir::func::FuncOp function);

/// Whether `type` is a strided memref that starts at its address.
bool isBufferType(mlir::Type type);

/// The buffer that holds a `tensor`; row-major if there is no `layout`.
mlir::MemRefType bufferType(mlir::Type tensor, mlir::MemRefLayoutAttrInterface layout = {});

/// Makes `kernel` read its arguments from buffers, and write its results to further ones that
/// follow them. Its ops stay on tensors.
void passBuffers(mlir::func::FuncOp kernel);

} // namespace tnp::codegen
