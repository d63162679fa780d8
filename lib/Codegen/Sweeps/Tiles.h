// Where a sweep's tiles lie in its stages' loops, and in their results.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

using Rows = llvm::SmallVector<Span, 2>;

/// The rows of the tile `number`. Tiles count in row-major order.
Rows rowsOf(kernel::SweepOp sweep, Int number);
/// Some `range` of the rows that a time sweep gives to a stage.
Span rowsOf(kernel::TimeSweepOp sweep, Range range);
/// What the rows of `kernel` have in common in all tiles. There are none unless it is tiled.
Rows anyRowsOf(kernel::DispatchOp kernel);

/// Whatever its shape, a stage's `result` is as many equal parts as the sweep has rows.
int64_t bytesInRow(kernel::SweepOp sweep, mlir::Value result);
inline int64_t bytesInTile(kernel::SweepOp sweep, mlir::Value result) {
  return sweep.getTile().back() * bytesInRow(sweep, result);
}
/// How far into `result` the tile of `rows` starts.
Int bytesBefore(kernel::SweepOp sweep, mlir::Value result, llvm::ArrayRef<Span> rows);

/// The address of each argument of the body of `sweep`, and of each value that it yields.
llvm::DenseMap<mlir::Value, mlir::Value> pointersOf(mlir::ImplicitLocOpBuilder &builder,
                                                    kernel::SweepOp sweep);

} // namespace tnp::codegen
