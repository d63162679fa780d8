// The three shapes of loops that kernels are made of.
#pragma once

#include "Codegen/CPU/Evaluator.h"

namespace tnp::codegen {

/// Emits the loops over a kernel's results, and the stores in them.
void emitLoopNest(const Evaluator &outside);

/// Emits the loops of the reduction `node` at `point`, and returns its results.
Values emitReduction(const Node &node, Evaluator &point);

/// Emits a kernel whose one result is a contraction.
void emitMatmul(KernelGraph &graph, const Evaluator &outside, CpuTarget target);

} // namespace tnp::codegen
