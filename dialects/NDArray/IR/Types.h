// Converts between tnp's dtypes, specs and scalars and MLIR's types and attributes.
#pragma once

#include "Core/Shapes.h"
#include "tnp/scalar.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace tnp::nd {

mlir::Type typeOf(mlir::MLIRContext *context, DType dtype);
mlir::RankedTensorType typeOf(mlir::MLIRContext *context, const Spec &spec);
/// Whether `type` is a tensor that the dialect's ops take.
bool isArrayType(mlir::Type type);

/// A tensor of any element type. If `shape` is not static, it is the encoding too.
mlir::RankedTensorType tensorType(const Shape &shape, mlir::Type elementType);
/// Whether `type` is what `tensorType` gives for some shape.
bool hasExtents(mlir::Type type);
/// The extents of a type that is static, or that `hasExtents`.
Shape shapeOf(mlir::Type type);
inline Shape shapeOf(mlir::Value value) { return shapeOf(value.getType()); }

DType dtypeOf(mlir::Type elementType);
Spec specOf(mlir::Value tensor);

mlir::TypedAttr attributeOf(mlir::MLIRContext *context, Scalar value, DType dtype);
Scalar scalarOf(mlir::Attribute attribute);

inline core::Dims dimsOf(llvm::ArrayRef<int64_t> values) { return {values.begin(), values.end()}; }

} // namespace tnp::nd
