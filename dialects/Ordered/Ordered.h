// The `ordered` dialect and its ops.
#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tnp::ordered {
template <class Op>
class TakesFusedOperands : public mlir::OpTrait::TraitBase<Op, TakesFusedOperands> {};
} // namespace tnp::ordered

#include "Ordered/Dialect.h.inc"
#include "Ordered/Enums.h.inc"

#define GET_OP_CLASSES
#include "Ordered/Ops.h.inc"
