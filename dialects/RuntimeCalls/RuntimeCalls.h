// The `runtime` dialect and its ops.
#pragma once

#include "Core/Abi.h"
#include "tnp/shape.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "RuntimeCalls/Dialect.h.inc"
#include "RuntimeCalls/Enums.h.inc"

#define GET_OP_CLASSES
#include "RuntimeCalls/Ops.h.inc"
