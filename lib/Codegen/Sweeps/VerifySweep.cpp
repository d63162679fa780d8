// Checks how a sweep's stages are wired to its buffers.
#include "Codegen/Sweeps/VerifySweep.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

using namespace mlir;

namespace tnp::codegen {

/// `own` are the values, other than arguments and stages' results, that stages may read.
static LogicalResult verifyOperands(func::FuncOp sweep, const Stages &stages, DenseSet<Value> own) {
  if (!llvm::all_of(sweep.getArgumentTypes(),
                    [](Type type) { return cast<MemRefType>(type).getLayout().isIdentity(); }))
    return sweep.emitOpError("must have row-major buffers");
  for (const auto &stage : stages)
    own.insert_range(stage->call.getResults());
  for (const auto &stage : stages)
    for (const Value operand : stage->call.getOperands())
      if (!isArgument(operand) && !own.contains(operand))
        return stage->call.emitOpError("must read arguments of the sweep or results of its stages");
  return success();
}

LogicalResult verifyRun(func::FuncOp sweep, const Stages &stages, int64_t tiles) {
  DenseSet<Value> storable;
  for (const auto &stage : stages)
    for (Value result : stage->call.getResults()) {
      if (!stage->reducesRows) {
        storable.insert(result);
        continue;
      }
      auto partials =
          result.hasOneUse() ? dyn_cast<ordered::ByTileOp>(*result.user_begin()) : nullptr;
      if (!partials || !partials->hasOneUse() || partials.getType().getDimSize(0) != tiles)
        return stage->call.emitOpError("must have its results stored by tile, for ")
               << tiles << " tiles";
      storable.insert(partials);
    }
  const auto isStorable = [&](Value result) { return storable.erase(result); };
  if (!llvm::all_of(llvm::make_first_range(resultsOf(sweep)), isStorable) ||
      llvm::any_of(storable, [](Value left) { return left.getDefiningOp<ordered::ByTileOp>(); }))
    return sweep.emitOpError("must store results of its stages, each once");
  return verifyOperands(sweep, stages, {});
}

LogicalResult verifyLoop(func::FuncOp sweep, scf::ForOp loop, const TiledLoop &tiled) {
  SmallVector<Value> wanted(loop.getResults()), stored(llvm::make_first_range(resultsOf(sweep)));
  llvm::append_range(wanted, sweep.getOps<tensor::EmptyOp>());
  SmallVector<Type> types(loop.getResultTypes());
  for (const auto &level : tiled.levels)
    llvm::append_range(types, level->call.getResultTypes());
  if (stored != wanted || !llvm::equal(ValueRange(stored).getTypes(), types))
    return sweep.emitOpError(
        "must store its loop's results, and then an empty tensor for each result of a level");
  if (!llvm::all_of(loop.getInitArgs(), isArgument))
    return loop.emitOpError("must start from arguments of the sweep");
  DenseSet<Value> own(llvm::from_range, loop.getRegionIterArgs());
  own.insert_range(loop.getOps<tensor::FromElementsOp>());
  return verifyOperands(sweep, tiled.all(), own);
}

} // namespace tnp::codegen
