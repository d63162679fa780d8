// Every choice of how a kernel runs on a CPU.
#pragma once

#include "Codegen/CPU/Target.h"
#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// A `#kernel.cpu`, or for a contraction a `#kernel.cpu_matmul`.
mlir::Attribute chooseCpuSchedule(KernelGraph &graph, CpuTarget target);

/// For a kernel of one op that has its own emitter, which needs to know only the vectors.
mlir::Attribute scheduleSoleOp(mlir::MLIRContext *context, CpuTarget target);

} // namespace tnp::codegen
