// Declares the passes of Passes.td.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace tnp::codegen {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Codegen/Passes.h.inc"

} // namespace tnp::codegen
