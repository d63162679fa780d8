// Finds the stages of a loop, and a tile that has room for many steps and still stays in cache.
#include "Codegen/Sweeps/TimeTiling.h"

#include "Codegen/Kernels/Remarks.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Sweeps/Tiling.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tnp::codegen {

/// A tile of this size is worth a call, however few there are.
constexpr double kMinTileBytes = 2 << 10;
/// With this many steps to a pass over memory, the pass no longer shows.
constexpr int64_t kEnoughSteps = 16;
/// As many as fit in a few registers.
constexpr double kMaxScalarBytes = 128;
/// Each tile repeats the prologue's work on each step.
constexpr double kMaxScalarEvaluations = 32;
/// A sweep is one function, whose compile time grows faster than its length.
constexpr size_t kMaxStagesInLoop = 32;
/// In bytes times iterations: some milliseconds' work, after which the application may interrupt.
constexpr double kBytesAtOnce = 32 << 20;

Int haloOf(const Stages &tiled, ValueRange carries, ExtentValues valueOf) {
  Int period = 0, halo = 0;
  for (const auto &stage : tiled)
    period = max(period, valueOf(stage->rows.front()));
  DenseSet<Value> changing(llvm::from_range, carries);
  for (const auto &stage : tiled) {
    for (auto [number, operand] : llvm::enumerate(stage->op.getInputs()))
      if (changing.contains(operand))
        halo = max(halo, stage->haloOf(number, period, valueOf));
    changing.insert_range(stage->op.getResults());
  }
  return halo;
}

int64_t estimateHalo(const Stages &tiled, ValueRange carries) {
  const auto estimate = [](Extent extent) { return Int(core::estimateOf(extent)); };
  return haloOf(tiled, carries, estimate).known().value_or(0);
}

/// Sorts the kernels of the body into the prologue and those that are tiled.
static Refusal findStages(TimeTiling &tiling, scf::ForOp loop) {
  DenseSet<Value> changing(llvm::from_range, loop.getRegionIterArgs());
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (isa<tensor::FromElementsOp>(op) && op.getOperands() == ValueRange(loop.getInductionVar()))
      continue;
    const auto stage = Stage::of(&op);
    if (!stage)
      return "its body checks, branches, calls a library or updates in place";
    if (tiling.tiled.size() + tiling.prologue.size() == kMaxStagesInLoop)
      return "its body has too many kernels";
    if (llvm::none_of(op.getOperands(), [&](Value value) { return changing.contains(value); }) &&
        extentsOf(op.getResult(0)).is_static() &&
        bytesOf(op.getResult(0).getType()) <= kMaxScalarBytes &&
        stage->maxEvaluations() <= kMaxScalarEvaluations) {
      tiling.prologue.push_back(stage);
      continue;
    }
    if (stage->reducesRows || stage->rows.empty())
      return "a kernel of its body needs all rows at once";
    tiling.tiled.push_back(stage);
    changing.insert_range(op.getResults());
  }
  DenseSet<Value> yielded;
  if (tiling.tiled.empty() || !llvm::all_of(loop.getYieldedValues(), [&](Value value) {
        return value.getDefiningOp() && changing.contains(value) && yielded.insert(value).second;
      }))
    return "not each of its carries is computed anew";
  return {};
}

/// Doubles the tile for as long as that gains anything.
static Refusal sizeTile(TimeTiling &tiling) {
  const Stages &stages = tiling.tiled;
  int64_t rows = 0;
  for (const auto &stage : stages)
    rows = std::max(rows, stage->estimatedRows(0));
  const auto bytesAt = [&](int64_t tile) { return footprintOf(stages, {tile}); };
  const auto stepsAt = [&](int64_t tile) {
    return tiling.halo == 0
               ? tiling.iterations
               : std::min(tile / (2 * tiling.halo * std::ssize(stages)), tiling.iterations);
  };
  // A stage with fewer rows than the others must still reach into the last tile.
  const auto isValid = [&](int64_t tile) {
    return stepsAt(tile) >= 2 && llvm::all_of(stages, [&](const auto &stage) {
             return rows - stage->estimatedRows(0) < tile && stage->isEfficient({tile});
           });
  };
  const auto wantsMore = [&](int64_t tile) {
    if (!isValid(tile) || bytesAt(tile) < kMinTileBytes)
      return true;
    const double limit =
        stepsAt(tile) < std::min(kEnoughSteps, tiling.iterations) ? kFarBytes : kNearBytes;
    return bytesAt(2 * tile) <= limit && rows / (2 * tile) >= kMinTiles;
  };
  while (tiling.tile <= rows && wantsMore(tiling.tile))
    tiling.tile *= 2;
  tiling.steps = stepsAt(tiling.tile);
  if (rows / tiling.tile < (bytesAt(tiling.tile) <= kNearBytes ? 2 : kMinTiles))
    return "it has too few rows for several tiles with room for their halos";
  return {};
}

static Refusal choose(TimeTiling &tiling, scf::ForOp loop) {
  const Value end = loop.getUpperBound();
  const bool endsAtExtent = getConstantIntValue(end) || end.getDefiningOp<kernel::ExtentOp>();
  const Int iterations(endsAtExtent ? kernel::extentOf(end) : 0);
  if (iterations.isAtMost(1) || !isZeroInteger(loop.getLowerBound()) ||
      !isOneInteger(loop.getStep()))
    return "it does not count from 0 to an extent above 1";
  if (llvm::any_of(loop.getResultTypes(), [](Type type) {
        return !isa<RankedTensorType>(type) || bytesOf(type) <= kMaxScalarBytes;
      }))
    return "it has a carry that is too small to cut into rows";
  if (const Refusal refusal = findStages(tiling, loop))
    return refusal;
  const double atOnce = kBytesAtOnce / std::max(footprintOf(tiling.tiled, {}), kMinTileBytes);
  tiling.iterations =
      iterations.known().value_or(std::max(static_cast<int64_t>(atOnce), kEnoughSteps));
  tiling.halo = estimateHalo(tiling.tiled, loop.getRegionIterArgs());
  return sizeTile(tiling);
}

std::optional<TimeTiling> TimeTiling::of(scf::ForOp loop) {
  TimeTiling tiling;
  const Refusal refusal = choose(tiling, loop);
  if (!refusal)
    return tiling;
  remarkMissed(loop, "tiling", "NotTiledInTime", *refusal);
  return std::nullopt;
}

} // namespace tnp::codegen
