// The `kernel` dialect. KernelOps.td and KernelAttrs.td document it.
#pragma once

#include "NDArray/IR/Attributes.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <limits>

namespace tnp::kernel {

/// As a schedule's `max_threads`: there is no limit.
inline constexpr int64_t kAnyThreads = std::numeric_limits<int32_t>::max();

} // namespace tnp::kernel

#include "Kernel/Dialect.h.inc"
#include "Kernel/Enums.h.inc"
#include "Kernel/Interfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Kernel/Attrs.h.inc"
#define GET_OP_CLASSES
#include "Kernel/Ops.h.inc"

namespace tnp::kernel {

/// The operand whose memory `result` of a kernel may take over. Null if it is a new value.
mlir::Value tiedOperandOf(mlir::OpResult result);

/// How many tiles a sweep has.
Extent countTiles(const Shape &rows, const Shape &tile);
/// The rows of a stage of a time sweep: the first of its extents that is not 1.
Extent countRows(DispatchOp stage);

/// Whether the operands and results of `op` have one of the two forms and fit what it yields, and
/// its body takes the values of `arguments`.
mlir::LogicalResult verifyBoundary(KernelOpInterface op, mlir::TypeRange arguments);
/// The same for a body that takes the `inputs`, and then the old contents of the tied operands.
mlir::LogicalResult verifyTiedBoundary(KernelOpInterface op, mlir::OperandRange inputs);

} // namespace tnp::kernel
