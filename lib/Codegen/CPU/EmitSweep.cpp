// Emits a sweep: a task for each tile, which calls stage after stage on its rows.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/StageCaller.h"
#include "Codegen/CPU/Workspace.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Sweeps/Tiles.h"
#include "Core/Abi.h"

using namespace mlir;

namespace tnp::codegen {

LogicalResult emitSweep(LoopBuilder &b, kernel::SweepOp sweep, SymbolTable &symbols) {
  const Intermediates intermediates(sweep);
  if (!sweep.getSpill() && !intermediates.surelyFitWorkspace())
    return sweep.emitOpError(
        "needs a tile whose intermediates fit a thread's workspace, or else a spill");
  StageCaller stages(b, symbols);
  if (failed(stages.define(sweep)))
    return failure();

  DenseMap<Value, Value> &pointers = stages.pointers = pointersOf(b, sweep);
  const Value spill = sweep.getSpill() ? pointerOf(b, sweep.getSpill()) : Value();
  b.forEachTask(Int(b, sweep.countTiles()), [&](Int task) {
    const Rows rows = rowsOf(b, sweep, task);
    const Value scratch = workspace(b, abi::kScratchOffset);
    const auto place = [&](Value result, Intermediates::Offsets offsets) -> Value {
      // The stages index it as a whole, so it starts that many rows before its tile.
      const Value tile =
          b.advance(scratch, b.getI8Type(),
                    Int(b, offsets.inWorkspace) - bytesBefore(b, sweep, result, rows));
      if (!spill)
        return tile;
      const Value whole = b.advance(spill, b.getI8Type(), Int(b, offsets.inSpill));
      const Value fits = b.isBelow(Int(b, intermediates.end.inWorkspace), abi::kScratchBytes + 1);
      return arith::SelectOp::create(b, fits, tile, whole);
    };
    for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>()) {
      for (const Value result : stage.getResults()) {
        if (stage.givesPartials()) {
          const Value partials = pointers.lookup(result.user_begin()->getResult(0));
          pointers[result] =
              b.advance(partials, getElementTypeOrSelf(result), task * Int(b, countOf(result)));
        } else if (intermediates.offsets.contains(result)) {
          pointers[result] = place(result, intermediates.offsets.at(result));
        }
      }
      stages.call(stage, rows);
    }
  });
  return success();
}

} // namespace tnp::codegen
