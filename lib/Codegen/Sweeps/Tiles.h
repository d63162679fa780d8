// Where a sweep's tiles lie in its stages' loops, and in their results.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

using Rows = llvm::SmallVector<Span, 2>;

/// The rows of the tile `number`. Tiles count in row-major order.
Rows rowsOf(mlir::ImplicitLocOpBuilder &builder, kernel::SweepOp sweep, Int number);
/// Some `range` of the rows that a time sweep gives to a stage.
Span rowsOf(kernel::TimeSweepOp sweep, Range range);
/// What the rows of `kernel` have in common in all tiles. There are none unless it is tiled.
Rows anyRowsOf(kernel::DispatchOp kernel);

/// What a stage's `result` has for each point of its first `depth` loops.
Extent bytesInRow(mlir::Value result, size_t depth);
/// What it has for one whole tile.
Extent bytesInTile(kernel::SweepOp sweep, mlir::Value result);
/// How far into `result` the tile of `rows` starts.
Int bytesBefore(mlir::ImplicitLocOpBuilder &builder, kernel::SweepOp sweep, mlir::Value result,
                llvm::ArrayRef<Span> rows);

/// Where the values lie that only pass between the stages of a sweep on a CPU. One tile of each is
/// in the thread's workspace. If those do not fit, all rows of each are in the sweep's spill.
struct Intermediates {
  explicit Intermediates(kernel::SweepOp sweep);

  bool surelyFitWorkspace() const;
  /// The size that the spill needs, which is 0 where the tiles fit.
  Extent spillBytes() const;

  struct Offsets {
    Extent inWorkspace, inSpill;
  };
  llvm::DenseMap<mlir::Value, Offsets> offsets;
  /// Where the last one ends.
  Offsets end;
};

/// The address of each argument of the body of `sweep`, and of each value that it yields.
llvm::DenseMap<mlir::Value, mlir::Value> pointersOf(mlir::ImplicitLocOpBuilder &builder,
                                                    kernel::SweepOp sweep);

} // namespace tnp::codegen
