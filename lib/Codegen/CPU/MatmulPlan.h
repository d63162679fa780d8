// The blocking of a matmul as its schedule gives it, and the tasks that follow from that.
#pragma once

#include "Codegen/Kernels/MatmulLoops.h"

namespace tnp::codegen {

struct MatmulPlan : MatmulLoops {
  /// Fails, with a diagnostic, unless the emitter can do as `schedule` says.
  static mlir::LogicalResult verify(const KernelGraph &graph, kernel::CpuMatmulAttr schedule);

  MatmulPlan(mlir::ImplicitLocOpBuilder &b, KernelGraph &graph, kernel::CpuMatmulAttr schedule);

  /// The store that holds the sums between passes over K.
  const Node &store;
  mlir::Type element;

  /// The elements in one vector register.
  int64_t lanes;
  /// The part of the result that stays in registers.
  int64_t tileRows, tileColumns;
  /// The most steps of K and the most columns that are packed at once.
  int64_t blockK, blockColumns;

  /// A unit of work is this many rows by this many columns of one matrix of the batch.
  Int unitRows, unitColumns;
  /// The extents of the grid of units: the batch loops, then columns, then rows.
  llvm::SmallVector<Int> unitGrid;
  Int units = 1, tasks;
};

} // namespace tnp::codegen
