// Makes a memref of an address. The conversion to LLVM casts it back to the descriptor that these
// build, and the two casts cancel.
#pragma once

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace tnp::codegen {

/// `words` has an i64 for each extent, and then for each stride.
mlir::Value stridedAt(mlir::ImplicitLocOpBuilder &b, mlir::MemRefType type, mlir::Value address,
                      mlir::ValueRange words);

/// `shape` has an i64 for each extent.
mlir::Value rowMajorAt(mlir::ImplicitLocOpBuilder &b, mlir::MemRefType type, mlir::Value address,
                       mlir::ValueRange shape);

} // namespace tnp::codegen
