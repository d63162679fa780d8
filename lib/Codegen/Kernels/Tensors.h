// Where a tensor comes from, and how large it is.
#pragma once

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace tnp::codegen {

/// The value whose memory `tensor` is another shape of.
mlir::Value ownerOf(mlir::Value tensor);

/// The number of elements in a tensor or buffer of static shape.
inline int64_t sizeOf(mlir::Value shaped) {
  return llvm::cast<mlir::ShapedType>(shaped.getType()).getNumElements();
}

/// The size of a shaped type of static shape. It is a double, so that no sum of them overflows.
double bytesOf(mlir::Type type);

} // namespace tnp::codegen
