// Sizes the tiles, blocks and tasks of a contraction.
#pragma once

#include "Codegen/CPU/Target.h"
#include "Codegen/Kernels/ProductLoops.h"

namespace tnp::codegen {

struct MatmulPlan : ProductLoops {
  MatmulPlan(mlir::ImplicitLocOpBuilder &b, KernelGraph &graph, CpuTarget target);

  /// The store that holds the sums between passes over the depth.
  const Node &store;
  mlir::Type element;

  /// The elements in one vector register.
  int64_t lanes;
  /// The part of the result that stays in registers.
  int64_t tileRows, tileColumns;
  /// The steps of `k` in one iteration of the innermost loop.
  int64_t unrolledSteps;
  /// The most steps of `k` and the most columns that are packed at once.
  int64_t blockDepth, blockColumns;

  /// A unit of work is this many rows by this many columns of one matrix of the batch.
  Int unitRows, unitColumns;
  /// The extents of the grid of units: the batch loops, then columns, then rows.
  llvm::SmallVector<Int> unitGrid;
  Int units = 1, tasks;

private:
  void sizeTiles(const KernelGraph &graph, CpuTarget target);
  void divideWork(mlir::ImplicitLocOpBuilder &b, const KernelGraph &graph, CpuTarget target);
};

} // namespace tnp::codegen
