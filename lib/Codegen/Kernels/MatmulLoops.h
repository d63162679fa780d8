// Sorts the loops of a contraction into their roles.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// For each point of the batch loops, `result[m, n]` is the sum of `lhs[m, k] * rhs[k, n]` over
/// `k` and the outer K loops.
struct MatmulLoops {
  explicit MatmulLoops(KernelGraph &graph);

  const Node &contraction;
  Use lhs, rhs;
  LoopId m, n, k;
  llvm::SmallVector<LoopId> batchLoops, outerKLoops;
};

} // namespace tnp::codegen
