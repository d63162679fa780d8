// Wires the stages of a new sweep to its operands and its results.
#include "Codegen/Sweeps/CreateSweeps.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Lowering/LinalgBuilder.h"
#include "Codegen/Sweeps/Tiles.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Types.h"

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
static Value combineTiles(Value partials, RankedTensorType type, Operation *like) {
  ImplicitLocOpBuilder b(like->getLoc(), partials.getDefiningOp()->getNextNode());
  auto dispatch = kernel::DispatchOp::create(b, type, partials, ValueRange(), nullptr);
  Block &body = addBody(dispatch, partials.getType());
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
  kernel::captureSymbols(dispatch);
  return dispatch.getResult(0);
}

kernel::SweepOp createSweep(const Stages &stages, const Shape &tile) {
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
  const Shape rows(stages[0]->rows.begin(), stages[0]->rows.begin() + tile.size());
  for (const auto &stage : stages) {
    for (const Value input : stage->op.getInputs())
      if (!isStage(input.getDefiningOp()))
        inputs.insert(input);
    for (const OpResult result : stage->op.getResults()) {
      if (!stage->reducesRows && llvm::none_of(result.getUses(), isOutside))
        continue;
      Shape shape = extentsOf(result);
      if (stage->reducesRows)
        shape.insert(0, kernel::countTiles(rows, tile));
      types.push_back(nd::tensorType(shape, getElementTypeOrSelf(result)));
      leaving.push_back(
          {result, stage->reducesRows ? stage->combinerOf(result.getResultNumber()) : nullptr});
    }
  }

  ImplicitLocOpBuilder b(locationOf(stages), stages.back()->op);
  auto sweep =
      kernel::SweepOp::create(b, types, inputs.getArrayRef(), /*spill=*/Value(),
                              /*outputs=*/ValueRange(), /*symbols=*/ValueRange(), rows, tile);
  Block &body = addBody(sweep, sweep.getOperandTypes());
  moveInto(body, stages, sweep.getInputs());
  b.setInsertionPointToEnd(&body);
  SmallVector<Value> yielded;
  for (auto [each, result] : llvm::zip_equal(leaving, sweep.getResults())) {
    const auto type = cast<RankedTensorType>(each.value.getType());
    each.value.replaceUsesWithIf(each.combiner ? combineTiles(result, type, each.combiner) : result,
                                 isOutside);
    yielded.push_back(each.combiner ? kernel::PartialsOp::create(b, result.getType(), each.value)
                                    : each.value);
  }
  kernel::YieldOp::create(b, yielded);
  kernel::captureSymbols(sweep);
  return sweep;
}

void addSpill(kernel::SweepOp sweep) {
  const Intermediates intermediates(sweep);
  if (intermediates.surelyFitWorkspace())
    return;
  ImplicitLocOpBuilder b(sweep.getLoc(), sweep);
  sweep.getSpillMutable().assign(createEmpty(b, intermediates.spillBytes(), b.getI8Type()));
}

/// A computed symbol that the function around `op` does not mention yet.
static Extent newSymbol(Operation *op, Extent lowest) {
  auto function = op->getParentOfType<func::FuncOp>();
  size_t index = 0;
  const auto avoid = [&](Value value) {
    if (const core::Atom *symbol = kernel::symbolOf(value))
      index = std::max(index, symbol->index + 1);
  };
  llvm::for_each(function.getArguments(), avoid);
  function.walk([&](kernel::BindOp bind) { avoid(bind); });
  return core::computedSymbol(index, lowest);
}

/// A new kernel that adds `first` to the scalar `index`.
static Value countFrom(ImplicitLocOpBuilder &b, Extent first, Value index) {
  auto dispatch = kernel::DispatchOp::create(b, index.getType(), index, ValueRange(), nullptr);
  Block &body = addBody(dispatch, index.getType());
  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(&body);
  kernel::YieldOp::create(
      b, LinalgBuilder(b).map({{}, int64}, body.getArgument(0), [&](LinalgBuilder::Elements in) {
        return in[0] + Expr(b, kernel::materialize(b, first));
      }));
  return dispatch.getResult(0);
}

/// A time sweep that takes `carries` through so many `iterations` of `loop`, from the `first` on.
/// It takes the stages out of `loop`.
static ValueRange createIterations(ImplicitLocOpBuilder &b, scf::ForOp loop,
                                   const TimeTiling &tiling, ValueRange carries, Extent first,
                                   Extent iterations) {
  const Stages stages = tiling.stages();
  SetVector<Value> inputs;
  for (const auto &stage : stages)
    for (const Value input : stage->op.getInputs())
      if (loop.isDefinedOutsideOfLoop(input))
        inputs.insert(input);
  SmallVector<Value> scratch;
  for (const auto &stage : tiling.tiled)
    for (const Value result : stage->op.getResults())
      scratch.push_back(createEmpty(b, extentsOf(result), getElementTypeOrSelf(result)));
  // The sweep counts its own iterations from 0, and one more stage makes up for that.
  const bool shiftsIndex = !first.is_static() && !loop.getOps<tensor::FromElementsOp>().empty();
  auto sweep = kernel::TimeSweepOp::create(
      b, loop.getResultTypes(), carries, inputs.getArrayRef(), scratch, /*outputs=*/ValueRange(),
      /*symbols=*/ValueRange(), iterations, tiling.steps, tiling.tile, tiling.halo,
      tiling.prologue.size() + (shiftsIndex ? 1 : 0));

  SmallVector<Value> values(loop.getRegionIterArgs());
  llvm::append_range(values, inputs);
  Block &body = addBody(sweep, ValueRange(values).getTypes());
  Value index = body.addArgument(RankedTensorType::get({}, b.getI64Type()), loop.getLoc());
  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(&body);
  if (shiftsIndex)
    index = countFrom(b, first, index);
  moveInto(body, stages, values);
  for (auto old : loop.getOps<tensor::FromElementsOp>())
    old.replaceAllUsesWith(index);
  kernel::YieldOp::create(b, loop.getYieldedValues());
  kernel::captureSymbols(sweep);
  return sweep.getResults();
}

void createTimeSweep(scf::ForOp loop, const TimeTiling &tiling) {
  SmallVector<Location> locations{loop.getLoc()};
  for (const auto &stage : tiling.stages())
    locations.push_back(stage->op.getLoc());
  ImplicitLocOpBuilder b(FusedLoc::get(loop.getContext(), locations), loop);
  const Extent all = kernel::extentOf(loop.getUpperBound());
  if (all.is_static())
    return IRRewriter(loop).replaceOp(
        loop, createIterations(b, loop, tiling, loop.getInitArgs(), /*first=*/0, all));

  // The loop around the sweep skips it if there are no iterations, and lets the application
  // interrupt if there are many.
  const Extent first = newSymbol(loop, /*lowest=*/0);
  auto outer = scf::ForOp::create(b, loop.getLowerBound(), loop.getUpperBound(),
                                  kernel::materialize(b, tiling.iterations), loop.getInitArgs());
  b.setInsertionPointToEnd(outer.getBody());
  kernel::BindOp::create(b, b.getI64Type(), outer.getInductionVar(), first);
  scf::YieldOp::create(b, createIterations(b, loop, tiling, outer.getRegionIterArgs(), first,
                                           core::clamped(all - first, 1, tiling.iterations)));
  IRRewriter(loop).replaceOp(loop, outer);
}

} // namespace tnp::codegen
