// A sweep without a loop, as its emitters see it: a run of stages, and their tiles.
#pragma once

#include "Codegen/Loops/LoopBuilder.h"
#include "Codegen/Sweeps/Tiling.h"

namespace tnp::codegen {

struct Run {
  /// Fails, with a diagnostic, unless `sweep` is as `tnp-form-sweeps` leaves it.
  static std::optional<Run> of(mlir::func::FuncOp sweep, mlir::SymbolTable &symbols,
                               TileChooser choose);

  int64_t countTiles() const { return stages.front()->countTiles(tile); }
  llvm::SmallVector<Span, 2> rowsOf(Int number) const;
  /// The size of one tile of a stage's `result`.
  int64_t bytesInTile(mlir::Value result) const { return tile.back() * bytesInRow(result); }
  /// How far into `result` the tile of `rows` starts.
  Int bytesBefore(mlir::Value result, llvm::ArrayRef<Span> rows) const;
  /// Whatever its shape, a result is as many equal parts as the tiled loops have points.
  int64_t bytesInRow(mlir::Value result) const;

  Stages stages;
  Tile tile;
};

/// The address of each tensor in `sweep` that is one of its arguments or results.
llvm::DenseMap<mlir::Value, mlir::Value> pointersOf(LoopBuilder &builder, mlir::func::FuncOp sweep);

} // namespace tnp::codegen
