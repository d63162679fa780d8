// Prepares a function for `explain`.
#pragma once

#include "Core/Report.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// Describes each call in `main`, whose kernels must be loops already, and puts laps around it.
std::vector<core::KernelReport> reportAndTimeKernels(mlir::func::FuncOp main);

} // namespace tnp::codegen
