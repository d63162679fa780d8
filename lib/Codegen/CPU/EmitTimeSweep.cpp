// Emits a time sweep. Sweeps/TimeTiling.h has a picture of its two phases.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/StageCaller.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Sweeps/Tiles.h"
#include "Codegen/Sweeps/TimeTiling.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

class TimeSweep {
public:
  TimeSweep(LoopBuilder &builder, kernel::TimeSweepOp sweep, StageCaller &stages)
      : b(builder), sweep(sweep), stages(stages), pointers(stages.pointers),
        tiled(sweep.getTiledStages()), iterations(b, sweep.getIterations()),
        tile(sweep.getTileAttr().getInt()) {
    for (kernel::DispatchOp stage : tiled)
      rows = max(rows, Int(b, kernel::countRows(stage)));
  }

  void emit() {
    findPointers();
    const int64_t steps = sweep.getStepsAttr().getInt();
    // A single tile has no neighbours, so it runs each stage on all rows: that is the plain loop.
    const Int tiles = countTiles();
    halo = sweep.getHalo() == 0 ? 0 : ifLess(1, tiles, sweep.getHaloAttr().getInt(), 0);
    // The threads meet after each phase. Without a halo, the first leaves nothing to do.
    const std::array<Int, 2> rounds{ceilDiv(iterations, steps), ifLess(0, halo, 2, 1)};
    b.forEach(rounds[0] * rounds[1], [&](Int round) {
      b.forEachTask(tiles, [&](Int task) {
        const SmallVector<Int> position = delinearize(round, rounds);
        const Range own{task * tile, ifLess(task, tiles - 1, (task + 1) * tile, rows)};
        emitPhase(position[1], own, Range{0, iterations}.run(steps, position[0]));
      });
    });
  }

private:
  /// A carry goes back and forth between two buffers, so that its last value is in the result's.
  struct Carry {
    Value argument, next;
    Value initial, result, spare;
  };

  /// The tile and the halo were chosen for the estimates of the symbols. If they do not suit the
  /// true values, all rows are one tile.
  Int countTiles() {
    Int tiles = max(rows / tile, 1);
    if (sweep.getSymbols().empty())
      return tiles;
    for (kernel::DispatchOp stage : tiled)
      tiles = ifLess(rows - Int(b, kernel::countRows(stage)), tile, tiles, 1);
    const Int needed =
        haloOf(stagesOf(tiled), sweep.getBody()->getArguments().take_front(carries.size()),
               [&](Extent extent) { return Int(b, extent); });
    return ifLess(sweep.getHaloAttr().getInt(), needed, 1, tiles);
  }

  void findPointers() {
    auto scratch = sweep.getScratch().begin();
    for (kernel::DispatchOp stage : tiled)
      for (const Value result : stage.getResults())
        pointers[result] = pointerOf(b, *scratch++);
    const ValueRange arguments = sweep.getBody()->getArguments();
    for (auto [argument, next, initial, result] :
         llvm::zip(arguments, sweep.getYielded(), sweep.getCarries(), sweep.getOutputs()))
      carries.push_back(
          {argument, next, pointerOf(b, initial), pointerOf(b, result), pointers.lookup(next)});
    for (auto [argument, input] :
         llvm::zip(arguments.drop_front(carries.size()), sweep.getInputs()))
      pointers[argument] = pointerOf(b, input);
  }

  /// In phase 0 the rows shrink from all of `own`. In phase 1 they grow around its first edge.
  void emitPhase(Int phase, Range own, Range steps) {
    b.forEach({steps}, [&](Int iteration) {
      startIteration(iteration);
      for (auto [number, stage] : llvm::enumerate(tiled)) {
        const Int margin =
            ((iteration - steps.begin) * std::ssize(tiled) + static_cast<int64_t>(number)) * halo;
        emitStage(stage, {ifLess(phase, 1, own.begin + margin, own.begin - margin),
                          ifLess(phase, 1, own.end - margin, own.begin + margin)});
      }
    });
  }

  void startIteration(Int iteration) {
    const Value isFirst = b.isBelow(iteration, 1),
                isEven = b.isBelow((iterations - iteration) % 2, 1);
    for (const Carry &carry : carries) {
      const Value previous = arith::SelectOp::create(b, isEven, carry.result, carry.spare);
      pointers[carry.argument] = arith::SelectOp::create(b, isFirst, carry.initial, previous);
      pointers[carry.next] = arith::SelectOp::create(b, isEven, carry.spare, carry.result);
    }
    if (const Value index = sweep.getBody()->getArguments().back(); !index.use_empty()) {
      pointers[index] = b.allocate(b.getI64Type(), 1);
      b.store(iteration.materialize(b), pointers.lookup(index));
    }
    for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>()) {
      if (stage == tiled.front())
        break;
      for (const Value result : stage.getResults())
        pointers[result] = b.allocate(getElementTypeOrSelf(result), sizeOf(result));
      stages.call(stage, {});
    }
  }

  /// Rows before the first are those at the end.
  void emitStage(kernel::DispatchOp stage, Range range) {
    const Int extent(b, kernel::countRows(stage));
    const auto call = [&](Range part) {
      if (sweep.getSymbols().empty())
        return b.ifBelow(part.begin, part.end, [&] { stages.call(stage, rowsOf(sweep, part)); });
      // A single tile may have more rows than the stage's function is made for.
      b.forEach({part, 2 * tile}, [&](Int first) {
        stages.call(stage, rowsOf(sweep, {first, min(first + 2 * tile, part.end)}));
      });
    };
    call({max(range.begin, 0), min(range.end, extent)});
    if (!halo.is(0))
      call({min(range.begin, 0) + rows, extent});
  }

  LoopBuilder &b;
  kernel::TimeSweepOp sweep;
  StageCaller &stages;
  DenseMap<Value, Value> &pointers;
  SmallVector<kernel::DispatchOp> tiled;
  SmallVector<Carry> carries;
  Int iterations, halo, rows;
  int64_t tile;
};

} // namespace

LogicalResult emitSweep(LoopBuilder &builder, kernel::TimeSweepOp sweep, SymbolTable &symbols) {
  StageCaller stages(builder, symbols);
  if (failed(stages.define(sweep)))
    return failure();
  TimeSweep(builder, sweep, stages).emit();
  return success();
}

} // namespace tnp::codegen
