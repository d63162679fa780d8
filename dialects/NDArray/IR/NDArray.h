// The `ndarray` dialect and its ops.
#pragma once

#include "Core/Control.h"
#include "NDArray/IR/Attributes.h"
#include "NDArray/IR/Tensor.h"
#include "NDArray/IR/Traits.h"
#include "NDArray/IR/Types.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tnp::nd {

/// Checks the op against the type rule of its primitive.
mlir::LogicalResult verifyTypeRule(mlir::Operation *op);

/// Creates the op for `primitive`, whose type rule the operands must satisfy.
mlir::Value createOp(mlir::ImplicitLocOpBuilder &builder, const core::Primitive &primitive,
                     mlir::ValueRange operands);

} // namespace tnp::nd

#include "NDArray/IR/Dialect.h.inc"
#include "NDArray/IR/Interfaces.h.inc"

#define GET_OP_CLASSES
#include "NDArray/IR/Ops.h.inc"

namespace tnp::nd {

/// The primitive of an op whose kind is known.
template <class P> P primitiveOf(PrimitiveOp op) { return std::get<P>(op.getPrimitive()); }

/// The last extents of `windows`, which a gather reads from `array` or a scatter writes to it.
Shape windowOf(mlir::Value windows, mlir::Value array);

/// The gather that reads what `op` writes.
core::Gather gatherOf(ScatterOp op);

/// What each element of an int64 `value` is, if that is a constant or an extent.
std::optional<Extent> extentIn(mlir::Value value);

/// Whether `value` is a constant zero.
bool isZero(mlir::Value value);

} // namespace tnp::nd
