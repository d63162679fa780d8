// The shapes of buffers, and their sizes in bytes.
#pragma once

#include "Core/Extents.h"

#include "mlir/IR/Builders.h"

namespace tnp::codegen {

/// On the argument or the op that defines a row-major buffer with a `?` in its type: its extents.
inline constexpr llvm::StringLiteral kExtentsAttribute = "tnp.extents";

/// The extents of a buffer between kernels.
Shape extentsOfBuffer(mlir::Value buffer);

/// The buffer of `shape` at `offset` bytes into `memory`.
mlir::Value createView(mlir::ImplicitLocOpBuilder &b, mlir::Value memory, int64_t offset,
                       const Shape &shape, mlir::Type element);
/// The elements of `buffer` in `shape`, which holds no more of them.
mlir::Value reshaped(mlir::ImplicitLocOpBuilder &b, mlir::Value buffer, const Shape &shape);
/// Notes the `shape` of the one result of `op`, and gives that result.
mlir::Value withExtents(mlir::Operation *op, const Shape &shape);

/// The product of `factors`, which are not negative, as an i64. Where it would overflow, it stops
/// at `abi::kUnattainableBytes`. `valueOf` evaluates an extent, and may wrap around.
mlir::Value saturatedProduct(mlir::ImplicitLocOpBuilder &b, const Shape &factors,
                             llvm::function_ref<mlir::Value(Extent)> valueOf);
/// The same from the symbols that are in scope.
mlir::Value saturatedProduct(mlir::ImplicitLocOpBuilder &b, const Shape &factors);

} // namespace tnp::codegen
