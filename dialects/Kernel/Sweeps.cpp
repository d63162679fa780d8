// How the stages of a sweep are wired to its operands and results. Whether each stage keeps to its
// own rows is a question for lib/Codegen/Sweeps, which knows their loops.
#include "Kernel/Kernel.h"

#include "Core/Conditions.h"
#include "NDArray/IR/Types.h"
#include "Ordered/Ordered.h"

using namespace mlir;

namespace tnp::kernel {

Extent SweepOp::countTiles() { return kernel::countTiles(getRows(), getTile()); }

Extent countTiles(const Shape &rows, const Shape &tile) {
  Extent count = 1;
  for (auto [size, extent] : llvm::zip_equal(tile.extents(), rows.extents()))
    count *= core::ceilDiv(extent, size);
  return count;
}

static bool isOne(Extent extent) { return core::areIdentical(extent, 1); }

Extent countRows(DispatchOp stage) {
  const Shape::Extents extents = nd::shapeOf(stage.getResult(0)).extents();
  const auto *first = llvm::find_if_not(extents, isOne);
  return first == extents.end() ? 1 : *first;
}

SmallVector<DispatchOp> TimeSweepOp::getTiledStages() {
  return llvm::to_vector(llvm::drop_begin(getOps<DispatchOp>(), getPrologue()));
}

/// Whether each tied operand of `stage` is one of its sweep, and tied to the same result there.
static bool sharesTies(DispatchOp stage) {
  auto sweep = dyn_cast<SweepOp>(stage->getParentOp());
  return llvm::all_of(llvm::zip(stage.getOutputs(), stage.getResults()), [&](auto tie) {
    return sweep &&
           llvm::is_contained(
               llvm::zip(
                   ValueRange(sweep.getBody()->getArguments()).drop_front(sweep.getInputs().size()),
                   sweep.getYielded()),
               tie);
  });
}

/// What both kinds of sweep need.
static LogicalResult verifyStages(KernelOpInterface sweep) {
  const auto isDense = [](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return !memref || memref.getLayout().isIdentity();
  };
  if (!llvm::all_of(sweep->getOperandTypes(), isDense))
    return sweep->emitOpError("must have row-major buffers");
  for (Operation &op : sweep->getRegion(0).front().without_terminator()) {
    auto stage = dyn_cast<DispatchOp>(op);
    if (!isa<PartialsOp>(op) && (!stage || stage.isOnBuffers() || stage.getSoleOp() ||
                                 !stage.getOps<ordered::ScatterOp>().empty()))
      return op.emitOpError("cannot be a stage, which is a loop nest that writes whole tensors");
    if (!llvm::all_of(llvm::concat<Value>(op.getOperands(), op.getResults()),
                      [](Value value) { return nd::hasExtents(value.getType()); }))
      return op.emitOpError("must have tensors whose extents are numbers or expressions");
    if (stage && !sharesTies(stage))
      return op.emitOpError("must tie only what its sweep ties");
  }
  // A stage writes straight to the buffer of the result that it gives, so it can give only one.
  DenseSet<Value> seen;
  if (!llvm::all_of(sweep.getYielded(),
                    [&](Value value) { return isa<OpResult>(value) && seen.insert(value).second; }))
    return sweep->emitOpError("must yield results of its stages, each once");
  return success();
}

static LogicalResult verifyPartials(DispatchOp stage, Extent tiles) {
  for (const Value result : stage.getResults()) {
    auto partials = result.hasOneUse() ? dyn_cast<PartialsOp>(*result.user_begin()) : nullptr;
    if (!partials || !partials->hasOneUse() || !isa<YieldOp>(*partials->user_begin()))
      return stage.emitOpError("must have all of its results yielded as partials, or none");
    Shape shape = nd::shapeOf(result);
    shape.insert(0, tiles);
    if (partials.getType() != nd::tensorType(shape, getElementTypeOrSelf(result)))
      return partials.emitOpError("must give its input once for each of ")
             << core::spell(tiles) << " tiles";
  }
  return success();
}

LogicalResult SweepOp::verifyRegions() {
  const Shape::Extents tile = getTile().extents(), rows = getRows().extents();
  if (tile.empty() || tile.size() != rows.size() || !surely(core::isBelow(0, tile.back())) ||
      !std::all_of(tile.begin(), tile.end() - 1, isOne) ||
      llvm::any_of(rows, [](Extent extent) { return extent.is_static() && extent <= 0; }))
    return emitOpError(
        "needs a positive tile size for each extent of its rows, all but the last 1");
  if (failed(verifyTiedBoundary(*this, getInputs())) || failed(verifyStages(*this)))
    return failure();
  for (PartialsOp partials : getOps<PartialsOp>())
    if (!partials.getInput().getDefiningOp<DispatchOp>())
      return partials.emitOpError("must take the result of a stage");
  return success(llvm::all_of(getOps<DispatchOp>(), [&](DispatchOp stage) {
    return !stage.givesPartials() || succeeded(verifyPartials(stage, countTiles()));
  }));
}

static bool haveSameShapes(ValueRange some, ValueRange others) {
  return llvm::equal(some.getTypes(), others.getTypes(), [](Type a, Type b) {
    const auto left = cast<ShapedType>(a), right = cast<ShapedType>(b);
    return left.getShape() == right.getShape() && left.getElementType() == right.getElementType();
  });
}

LogicalResult TimeSweepOp::verifyRegions() {
  SmallVector<Type> arguments(getCarries().getTypes());
  llvm::append_range(arguments, getInputs().getTypes());
  arguments.push_back(RankedTensorType::get({}, IntegerType::get(getContext(), 64)));
  if (failed(verifyBoundary(*this, arguments)) || failed(verifyStages(*this)))
    return failure();
  if (!isOnBuffers() && !getOutputs().empty())
    return emitOpError("must have no tied operand");
  if (getPrologue() >= llvm::range_size(getOps<DispatchOp>()))
    return emitOpError("needs a stage after its prologue");

  const SmallVector<DispatchOp> stages = getTiledStages();
  SmallVector<Value> tiled;
  for (DispatchOp stage : stages)
    llvm::append_range(tiled, stage.getResults());
  if (!haveSameShapes(getScratch(), tiled))
    return emitOpError("needs scratch for each result of the stages after its prologue");
  if (!haveSameShapes(getCarries(), getYielded()) ||
      !llvm::all_of(getYielded(), [&](Value next) { return llvm::is_contained(tiled, next); }))
    return emitOpError(
        "must yield the next value of each carry, from the stages after its prologue");
  if (!surely(core::isBelow(0, getIterations())))
    return emitOpError("needs at least one iteration, whatever the values of its symbols");
  // What depends on run-time extents is tested by the code, which can do without tiles.
  const auto rows = llvm::map_to_vector(stages, countRows);
  const bool areKnown = llvm::all_of(rows, [](Extent extent) { return extent.is_static(); });
  if (areKnown &&
      std::ranges::max(rows, std::less()) - std::ranges::min(rows, std::less()) >= getTile())
    return emitOpError("needs stages that all reach into its last tile");
  // Each stage of each step gives up a halo on either side.
  if ((areKnown && getTile() > std::ranges::max(rows, std::less())) ||
      (getHalo() > 0 && getTile() / getHalo() / (2 * stages.size()) < getSteps()))
    return emitOpError("needs a tile that fits its rows, and has room for the halos of all steps");
  return success();
}

} // namespace tnp::kernel
