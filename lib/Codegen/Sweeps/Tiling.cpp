// Sizes tiles between what is too small to be efficient and too large for the cache.
#include "Codegen/Sweeps/Tiling.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Core/Abi.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tnp::codegen {

/// About a first-level cache, and half of a small second-level one.
constexpr double kNearBytes = 32 << 10, kFarBytes = 256 << 10;
/// What a tile touches in all may be more, since each stage needs only some of it.
constexpr double kMaxTileBytes = 384 << 10;
static_assert(2 * kMaxTileBytes <= abi::kScratchBytes);
/// Partial results are written, and read again. The first share goes unnoticed.
constexpr double kFewPartials = 0.02, kMaxPartials = 0.33;
/// Fewer tiles would leave cores idle that the kernels could have used by themselves.
constexpr int64_t kMinTiles = 8;
/// A band of this size is worth a call, however few there are.
constexpr double kMinBandBytes = 2 << 10;
/// With this many iterations to a pass over memory, the pass no longer shows.
constexpr int64_t kEnoughIterationsAtOnce = 16;
/// As many as fit in a few registers.
constexpr double kMaxScalarBytes = 128;
/// Each band repeats such work on each iteration.
constexpr double kMaxScalarEvaluations = 32;
/// A sweep is one function, whose compile time grows faster than its length.
constexpr size_t kMaxStagesInLoop = 32;
/// The 48 KB that every GPU gives a block, less what its reductions need.
constexpr double kMaxSharedBytes = 44 << 10;

static bool areEfficient(const Stages &stages, const Tile &tile) {
  return llvm::all_of(stages, [&](const auto &stage) { return stage->isEfficient(tile); });
}

/// Along how many leading loops the stages agree.
static size_t commonDepth(const Stages &stages) {
  const ArrayRef<int64_t> rows = stages.front()->rows;
  size_t depth = rows.size();
  DenseSet<Value> made;
  for (const auto &stage : stages) {
    depth = std::min<size_t>(depth, std::ranges::mismatch(rows, stage->rows).in1 - rows.begin());
    for (auto [number, operand] : llvm::enumerate(stage->call.getOperands()))
      if (made.contains(operand))
        depth = std::min(depth, stage->alignedDepth(number));
    made.insert_range(stage->call.getResults());
  }
  return depth;
}

/// The size of all tiles' partial results, as a part of all that the stages touch.
static double shareOfPartials(const Stages &stages, const Tile &tile) {
  double bytes = 0;
  for (const auto &stage : stages)
    for (const Type type : stage->call.getResultTypes())
      bytes += stage->reducesRows ? bytesOf(type) : 0;
  return bytes * static_cast<double>(stages.front()->countTiles(tile)) / footprintOf(stages, {});
}

static bool isFeasible(const Stages &stages, const Tile &tile) {
  const bool reuses = stages.size() > 1 || stages.front()->hasProduct();
  return stages.front()->countTiles(tile) >= kMinTiles && areEfficient(stages, tile) &&
         shareOfPartials(stages, tile) <= kMaxPartials &&
         (!reuses || footprintOf(stages, tile) <= kMaxTileBytes);
}

/// From large tiles to small ones.
static SmallVector<Tile> candidatesFor(const Stages &stages) {
  SmallVector<Tile> tiles;
  for (const size_t depth : llvm::seq(commonDepth(stages)))
    for (uint64_t size = std::bit_floor<uint64_t>(stages.front()->rows[depth] - 1); size > 0;
         size /= 2)
      tiles.emplace_back(depth + 1, 1).back() = static_cast<int64_t>(size);
  return tiles;
}

// It goes on for as long as that gains anything.
std::optional<Tile> chooseTile(const Stages &stages) {
  std::optional<Tile> best;
  for (const Tile &tile : candidatesFor(stages)) {
    if (!isFeasible(stages, tile))
      continue;
    if (best && footprintOf(stages, *best) <=
                    (shareOfPartials(stages, tile) > kFewPartials ? kFarBytes : kNearBytes))
      break;
    best = tile;
  }
  return best;
}

/// What one tile has of the results that later stages read.
static double passedBytesOf(const Stages &stages, const Tile &tile) {
  DenseMap<Value, double> bytes;
  DenseSet<Value> read;
  for (const auto &stage : stages) {
    stage->measure(tile, bytes);
    read.insert_range(stage->call.getOperands());
  }
  double passed = 0;
  for (const auto &stage : stages)
    for (const Value result : stage->call.getResults())
      passed += read.contains(result) ? std::ceil(bytes[result]) + abi::kAlignment : 0;
  return passed;
}

std::optional<Tile> chooseBlockTile(const Stages &stages) {
  if (llvm::any_of(stages, [](const auto &stage) {
        return stage->hasProduct() || stage->reducesRows ||
               !stage->kernel.template getOps<ordered::CumulativeOp>().empty();
      }))
    return std::nullopt;
  std::optional<Tile> best;
  for (const Tile &tile : candidatesFor(stages)) {
    const double bytes = footprintOf(stages, tile);
    if (bytes > kFarBytes || !areEfficient(stages, tile) ||
        passedBytesOf(stages, tile) > kMaxSharedBytes)
      continue;
    best = tile;
    if (bytes <= kNearBytes)
      break;
  }
  return best;
}

/// Sorts the calls of the body into scalars and levels. Fails if anything else is there.
static bool findStages(TiledLoop &tiled, scf::ForOp loop, SymbolTable &symbols,
                       DenseSet<Value> &moving) {
  moving.insert_range(loop.getRegionIterArgs());
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (isa<tensor::FromElementsOp>(op) && op.getOperands() == ValueRange(loop.getInductionVar()))
      continue;
    const auto stage = Stage::of(&op, symbols);
    if (!stage || tiled.levels.size() + tiled.scalars.size() == kMaxStagesInLoop)
      return false;
    if (llvm::none_of(op.getOperands(), [&](Value value) { return moving.contains(value); }) &&
        bytesOf(op.getResult(0).getType()) <= kMaxScalarBytes &&
        stage->mostEvaluations() <= kMaxScalarEvaluations) {
      tiled.scalars.push_back(stage);
      continue;
    }
    if (stage->reducesRows || stage->rows.empty())
      return false;
    tiled.levels.push_back(stage);
    tiled.rows = std::max(tiled.rows, stage->rows.front());
    moving.insert_range(op.getResults());
  }
  DenseSet<Value> yielded;
  return !tiled.levels.empty() && llvm::all_of(loop.getYieldedValues(), [&](Value value) {
    return value.getDefiningOp() && moving.contains(value) && yielded.insert(value).second;
  });
}

std::optional<TiledLoop> TiledLoop::of(scf::ForOp loop, SymbolTable &symbols) {
  TiledLoop tiled;
  tiled.iterations = getConstantIntValue(loop.getUpperBound()).value_or(0);
  const auto isLarge = [](Type type) {
    return isa<RankedTensorType>(type) && bytesOf(type) > kMaxScalarBytes;
  };
  DenseSet<Value> moving;
  if (tiled.iterations < 2 || !isZeroInteger(loop.getLowerBound()) ||
      !isOneInteger(loop.getStep()) || !llvm::all_of(loop.getResultTypes(), isLarge) ||
      !findStages(tiled, loop, symbols, moving))
    return std::nullopt;
  int64_t fewestRows = tiled.rows;
  for (const auto &level : tiled.levels) {
    fewestRows = std::min(fewestRows, level->rows.front());
    for (auto [number, operand] : llvm::enumerate(level->call.getOperands()))
      if (moving.contains(operand))
        tiled.reach = std::max(tiled.reach, level->reach(number, tiled.rows));
  }

  const auto bytesAt = [&](int64_t height) { return footprintOf(tiled.levels, {height}); };
  const auto iterationsAt = [&](int64_t height) {
    return tiled.reach == 0
               ? tiled.iterations
               : std::min(height / (2 * tiled.reach * std::ssize(tiled.levels)), tiled.iterations);
  };
  const auto isValid = [&](int64_t height) {
    return iterationsAt(height) >= 2 && tiled.rows - fewestRows < height &&
           areEfficient(tiled.levels, {height});
  };
  const auto wantsMore = [&](int64_t height) {
    if (!isValid(height) || bytesAt(height) < kMinBandBytes)
      return true;
    const double limit = iterationsAt(height) < std::min(kEnoughIterationsAtOnce, tiled.iterations)
                             ? kFarBytes
                             : kNearBytes;
    return bytesAt(2 * height) <= limit && tiled.rows / (2 * height) >= kMinTiles;
  };
  while (tiled.height <= tiled.rows && wantsMore(tiled.height))
    tiled.height *= 2;
  tiled.iterationsAtOnce = iterationsAt(tiled.height);
  if (tiled.rows / tiled.height < (bytesAt(tiled.height) <= kNearBytes ? 2 : kMinTiles))
    return std::nullopt;
  return tiled;
}

} // namespace tnp::codegen
