// Where a tensor comes from, and how large it is.
#pragma once

#include "Core/Extents.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace tnp::codegen {

/// Whether `op`, which may be null, gives another shape to the memory of its operand.
bool isReshape(mlir::Operation *op);
/// The value whose memory `tensor` is another shape of.
mlir::Value ownerOf(mlir::Value tensor);

/// The extents of a tensor, or of a static buffer. A scalar has none.
Shape extentsOf(mlir::Type type);
inline Shape extentsOf(mlir::Value value) { return extentsOf(value.getType()); }
/// The number of its elements, and of its bytes.
inline Extent countOf(mlir::Value value) { return extentsOf(value).product(); }
Extent byteCountOf(mlir::Type type);

// The same for cost models: exact for a static shape, and else typical.
llvm::SmallVector<int64_t> estimatedShapeOf(const Shape &shape);
llvm::SmallVector<int64_t> estimatedShapeOf(mlir::Value value);
int64_t sizeOf(const Shape &shape);
int64_t sizeOf(mlir::Value value);
/// It is a double, so that no sum of them overflows.
double bytesOf(mlir::Type type);

/// A `tensor.empty`.
mlir::Value createEmpty(mlir::ImplicitLocOpBuilder &builder, const Shape &shape,
                        mlir::Type element);

} // namespace tnp::codegen
