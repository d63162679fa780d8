// Emits a sweep: a task for each tile, which calls stage after stage on its rows.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/StageCaller.h"
#include "Codegen/CPU/Workspace.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Sweeps/Tiles.h"
#include "Core/Abi.h"

using namespace mlir;

namespace tnp::codegen {

LogicalResult emitSweep(LoopBuilder &b, kernel::SweepOp sweep, SymbolTable &symbols) {
  // One tile of each intermediate lies in the thread's workspace.
  DenseMap<Value, int64_t> offsets;
  int64_t taken = 0;
  for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>())
    for (const Value result : stage.getResults())
      if (!stage.givesPartials() && !llvm::is_contained(sweep.getYielded(), result)) {
        offsets[result] = taken;
        taken += static_cast<int64_t>(llvm::alignTo(bytesInTile(sweep, result), abi::kAlignment));
      }
  if (taken > abi::kScratchBytes)
    return sweep.emitOpError("needs a tile whose intermediates fit a thread's workspace");
  StageCaller stages(b, symbols);
  if (failed(stages.define(sweep)))
    return failure();

  DenseMap<Value, Value> &pointers = stages.pointers = pointersOf(b, sweep);
  b.forEachTask(sweep.countTiles(), [&](Int task) {
    const Rows rows = rowsOf(sweep, task);
    const Value scratch = workspace(b, abi::kScratchOffset);
    for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>()) {
      for (const Value result : stage.getResults()) {
        if (stage.givesPartials()) {
          const Value partials = pointers.lookup(result.user_begin()->getResult(0));
          pointers[result] =
              b.advance(partials, getElementTypeOrSelf(result), task * sizeOf(result));
        } else if (offsets.contains(result)) {
          // The stages index it as a whole, so it starts that many rows before its tile.
          pointers[result] =
              b.advance(scratch, b.getI8Type(), offsets[result] - bytesBefore(sweep, result, rows));
        }
      }
      stages.call(stage, rows);
    }
  });
  return success();
}

} // namespace tnp::codegen
