// Finds a sweep's stages, and where each tile lies in their results.
#include "Codegen/Sweeps/Run.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Sweeps/VerifySweep.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

using namespace mlir;

namespace tnp::codegen {

std::optional<Run> Run::of(func::FuncOp sweep, SymbolTable &symbols, TileChooser choose) {
  Stages stages;
  for (auto call : sweep.getOps<func::CallOp>())
    stages.push_back(Stage::of(call, symbols));
  const std::optional<Tile> tile =
      stages.empty() || llvm::is_contained(stages, nullptr) ? std::nullopt : choose(stages);
  if (!tile)
    sweep.emitOpError("must call stages that can run tile by tile");
  if (!tile || failed(verifyRun(sweep, stages, stages[0]->countTiles(*tile))))
    return std::nullopt;
  return Run{stages, *tile};
}

SmallVector<Span, 2> Run::rowsOf(Int number) const {
  SmallVector<Int> grid;
  for (auto [size, extent] : llvm::zip(tile, stages[0]->rows))
    grid.push_back(ceilDiv(extent, size));
  SmallVector<Span, 2> rows;
  for (auto [size, extent, index] : llvm::zip(tile, stages[0]->rows, delinearize(number, grid)))
    rows.push_back(Span{{0, extent}}.run(size, index));
  return rows;
}

Int Run::bytesBefore(Value result, ArrayRef<Span> rows) const {
  Int first = 0;
  for (auto [span, extent] : llvm::zip(rows, stages[0]->rows))
    first = first * extent + span.range.begin;
  return first * bytesInRow(result);
}

int64_t Run::bytesInRow(Value result) const {
  return static_cast<int64_t>(bytesOf(result.getType())) /
         llvm::product_of(ArrayRef(stages[0]->rows).take_front(tile.size()));
}

DenseMap<Value, Value> pointersOf(LoopBuilder &b, func::FuncOp sweep) {
  DenseMap<Value, Value> pointers;
  for (auto argument : sweep.getOps<bufferization::ToTensorOp>())
    pointers[argument] = pointerOf(b, argument.getBuffer());
  for (auto [result, number] : resultsOf(sweep))
    pointers[result] = pointerOf(b, sweep.getArgument(number));
  return pointers;
}

} // namespace tnp::codegen
