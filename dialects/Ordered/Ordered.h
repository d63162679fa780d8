// The `ordered` dialect and its ops.
#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Ordered/Dialect.h.inc"
#include "Ordered/Enums.h.inc"

#define GET_OP_CLASSES
#include "Ordered/Ops.h.inc"
