// Every choice of how a kernel runs on a CPU.
#pragma once

#include "Codegen/CPU/Target.h"
#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// A `#kernel.cpu`, or for a contraction a `#kernel.cpu_matmul`. A kernel that `isInLoop` runs
/// often enough for nanoseconds of each run to count.
mlir::Attribute chooseCpuSchedule(KernelGraph &graph, CpuTarget target, bool isInLoop);

/// For a kernel of one op that has its own emitter, which needs to know only the vectors.
mlir::Attribute scheduleSoleOp(mlir::MLIRContext *context, CpuTarget target);

} // namespace tnp::codegen
