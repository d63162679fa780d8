// Wires the stages of a new sweep to its operands and its results.
#include "Codegen/Sweeps/CreateSweeps.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Lowering/LinalgBuilder.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::codegen {

static Location locationOf(const Stages &stages) {
  return FusedLoc::get(
      stages[0]->op.getContext(),
      llvm::map_to_vector(stages, [](const auto &stage) { return stage->op.getLoc(); }));
}

/// Moves `stages` to the end of `body`, where its arguments stand for `values`.
static void moveInto(Block &body, const Stages &stages, ValueRange values) {
  IRMapping mapping;
  mapping.map(values, body.getArguments());
  for (const auto &stage : stages) {
    stage->op->moveBefore(&body, body.end());
    for (OpOperand &operand : stage->op->getOpOperands())
      operand.set(mapping.lookupOrDefault(operand.get()));
  }
}

/// A new kernel that combines the tiles' results as `like` combines its terms.
static Value combineTiles(Value partials, Operation *like) {
  const auto all = cast<RankedTensorType>(partials.getType());
  const RankedTensorType type = all.clone(all.getShape().drop_front());
  ImplicitLocOpBuilder b(like->getLoc(), partials.getDefiningOp()->getNextNode());
  auto dispatch = kernel::DispatchOp::create(b, type, partials, ValueRange(), nullptr);
  Block &body = addBody(dispatch, all);
  b.setInsertionPointToEnd(&body);
  const Value identity = LinalgBuilder(b).fill(type, fillOf(like->getOperands().back()));
  const auto combine = [&](LinalgBuilder::Elements in) -> SmallVector<Value> {
    // The body of a contraction multiplies as well.
    if (isa<linalg::ContractOp>(like))
      return {in[0] + in[1]};
    Block &combiner = like->getRegion(0).front();
    IRMapping mapping;
    mapping.map(combiner.getArguments(), llvm::to_vector_of<Value>(in));
    for (Operation &op : combiner.without_terminator())
      b.clone(op, mapping);
    return {mapping.lookup(combiner.getTerminator()->getOperand(0))};
  };
  kernel::YieldOp::create(b, LinalgBuilder(b).reduce(body.getArgument(0), identity, 0, combine));
  return dispatch.getResult(0);
}

void createSweep(const Stages &stages, const Tile &tile) {
  const auto isStage = [&](Operation *op) {
    return llvm::any_of(stages, [&](const auto &stage) { return stage->op == op; });
  };
  const auto isOutside = [&](OpOperand &use) { return !isStage(use.getOwner()); };
  struct Leaving {
    Value value;
    /// For a partial result: the op that it comes from.
    Operation *combiner;
  };
  SetVector<Value> inputs;
  SmallVector<Leaving> leaving;
  SmallVector<Type> types;
  const int64_t tiles = stages[0]->countTiles(tile);
  for (const auto &stage : stages) {
    for (const Value input : stage->op.getInputs())
      if (!isStage(input.getDefiningOp()))
        inputs.insert(input);
    for (const OpResult result : stage->op.getResults()) {
      if (!stage->reducesRows && llvm::none_of(result.getUses(), isOutside))
        continue;
      const auto type = cast<RankedTensorType>(result.getType());
      SmallVector<int64_t> shape(stage->reducesRows ? 1 : 0, tiles);
      llvm::append_range(shape, type.getShape());
      types.push_back(type.clone(shape));
      leaving.push_back(
          {result, stage->reducesRows ? stage->combinerOf(result.getResultNumber()) : nullptr});
    }
  }

  ImplicitLocOpBuilder b(locationOf(stages), stages.back()->op);
  auto sweep = kernel::SweepOp::create(b, types, inputs.getArrayRef(), ValueRange(),
                                       ArrayRef(stages[0]->rows).take_front(tile.size()), tile);
  Block &body = addBody(sweep, sweep.getOperandTypes());
  moveInto(body, stages, sweep.getInputs());
  b.setInsertionPointToEnd(&body);
  SmallVector<Value> yielded;
  for (auto [each, result] : llvm::zip_equal(leaving, sweep.getResults())) {
    each.value.replaceUsesWithIf(each.combiner ? combineTiles(result, each.combiner) : result,
                                 isOutside);
    yielded.push_back(each.combiner ? kernel::PartialsOp::create(b, result.getType(), each.value)
                                    : each.value);
  }
  kernel::YieldOp::create(b, yielded);
}

void createTimeSweep(scf::ForOp loop, const TimeTiling &tiling) {
  const auto stages =
      llvm::to_vector(llvm::concat<const Stages::value_type>(tiling.prologue, tiling.tiled));
  SmallVector<Location> locations{loop.getLoc()};
  for (const auto &stage : stages)
    locations.push_back(stage->op.getLoc());
  ImplicitLocOpBuilder b(FusedLoc::get(loop.getContext(), locations), loop);
  SetVector<Value> inputs;
  for (const auto &stage : stages)
    for (const Value input : stage->op.getInputs())
      if (loop.isDefinedOutsideOfLoop(input))
        inputs.insert(input);
  SmallVector<Value> scratch;
  for (const auto &stage : tiling.tiled)
    for (const Type type : stage->op.getResultTypes())
      scratch.push_back(tensor::EmptyOp::create(b, type, ValueRange()));
  auto sweep = kernel::TimeSweepOp::create(
      b, loop.getResultTypes(), loop.getInitArgs(), inputs.getArrayRef(), scratch, ValueRange(),
      tiling.iterations, tiling.steps, tiling.tile, tiling.halo, tiling.prologue.size());

  SmallVector<Value> values(loop.getRegionIterArgs());
  llvm::append_range(values, inputs);
  Block &body = addBody(sweep, ValueRange(values).getTypes());
  moveInto(body, stages, values);
  const Value index = body.addArgument(RankedTensorType::get({}, b.getI64Type()), loop.getLoc());
  for (auto old : loop.getOps<tensor::FromElementsOp>())
    old.replaceAllUsesWith(index);
  b.setInsertionPointToEnd(&body);
  kernel::YieldOp::create(b, loop.getYieldedValues());
  IRRewriter(loop).replaceOp(loop, sweep);
}

} // namespace tnp::codegen
