// Sorts the loops of a contraction into their roles, and sizes its tiles, blocks and tasks.
#pragma once

#include "Codegen/CPU/Target.h"
#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// For each point of the batch loops, `result[m, n]` is the sum of `lhs[m, k] * rhs[k, n]` over
/// `k` and the outer depth loops.
struct MatmulPlan {
  MatmulPlan(KernelGraph &graph, CpuTarget target);

  /// The store that holds the sums between passes over the depth.
  const Node &store, &contraction;
  Use lhs, rhs;
  mlir::Type element;

  LoopId m, n, k;
  llvm::SmallVector<LoopId> batchLoops, outerDepthLoops;

  /// The elements in one vector register.
  int64_t lanes;
  /// The part of the result that stays in registers.
  int64_t tileRows, tileColumns;
  /// The steps of `k` in one trip of the innermost loop.
  int64_t unrolledSteps;
  /// The most steps of `k` and the most columns that are packed at once.
  int64_t blockDepth, blockColumns;

  /// A unit of work is this many rows by this many columns of one matrix of the batch.
  Int unitRows, unitColumns;
  /// The extents of the grid of units: the batch loops, then columns, then rows.
  llvm::SmallVector<Int> unitGrid;
  Int units = 1, tasks;

private:
  void assignLoops(KernelGraph &graph);
  void sizeTiles(const KernelGraph &graph, CpuTarget target);
  void divideWork(const KernelGraph &graph, CpuTarget target);
};

} // namespace tnp::codegen
