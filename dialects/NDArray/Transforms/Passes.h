// Declares the passes of Passes.td.
#pragma once

#include "NDArray/IR/NDArray.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace tnp::nd {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "NDArray/Transforms/Passes.h.inc"

} // namespace tnp::nd
