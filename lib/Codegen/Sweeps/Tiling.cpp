// Sizes tiles between what is too small to be efficient and too large for the cache.
#include "Codegen/Sweeps/Tiling.h"

#include "Codegen/Kernels/Remarks.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Sweeps/Tiles.h"
#include "Core/Abi.h"

using namespace mlir;

namespace tnp::codegen {

/// What a tile touches in all may be more, since each stage needs only some of it.
constexpr double kMaxTileBytes = 384 << 10;
static_assert(2 * kMaxTileBytes <= abi::kScratchBytes);
/// Partial results are written, and read again. The first share goes unnoticed.
constexpr double kFewPartials = 0.02, kMaxPartials = 0.33;
/// A tile of short rows grows by no more than this, since the stages are scheduled for its bound.
constexpr int64_t kMaxGrowthOfTile = 8;

static bool areEfficient(const Stages &stages, const Tile &tile) {
  return llvm::all_of(stages, [&](const auto &stage) { return stage->isEfficient(tile); });
}

size_t commonDepth(const Stages &stages) {
  const ArrayRef<Extent> rows = stages.front()->rows;
  size_t depth = rows.size();
  DenseSet<Value> made;
  for (const auto &stage : stages) {
    depth = std::min(depth, countCommon(rows, stage->rows));
    for (auto [number, operand] : llvm::enumerate(stage->op.getArrays()))
      if (made.contains(operand))
        depth = std::min(depth, stage->alignedDepth(number));
    made.insert_range(stage->op.getResults());
  }
  return depth;
}

/// The size of all tiles' partial results, as a part of all that the stages touch.
static double shareOfPartials(const Stages &stages, const Tile &tile) {
  double bytes = 0;
  for (const auto &stage : stages)
    for (const Type type : stage->op.getResultTypes())
      bytes += stage->reducesRows ? bytesOf(type) : 0;
  return bytes * stages.front()->countTiles(tile) / footprintOf(stages, {});
}

static Refusal refusesTile(const Stages &stages, const Tile &tile) {
  const bool reuses = stages.size() > 1 || stages.front()->hasContraction();
  if (stages.front()->countTiles(tile) < kMinTiles)
    return "there would be too few tiles for the cores";
  if (reuses && footprintOf(stages, tile) > kMaxTileBytes)
    return "no tile stays in cache";
  if (!areEfficient(stages, tile))
    return "a tile that stays in cache has too few rows to run well";
  if (shareOfPartials(stages, tile) > kMaxPartials)
    return "the tiles' partial results would be too large";
  return {};
}

/// From large tiles to small ones.
static SmallVector<Tile> candidatesFor(const Stages &stages) {
  SmallVector<Tile> tiles;
  for (const size_t depth : llvm::seq(commonDepth(stages)))
    for (uint64_t size = std::bit_floor<uint64_t>(stages.front()->estimatedRows(depth) - 1);
         size > 0; size /= 2)
      tiles.emplace_back(depth + 1, 1).back() = static_cast<int64_t>(size);
  return tiles;
}

/// The largest tile that is not refused and `isSmallEnough`, or else the smallest that is not
/// refused. `isSmallEnough` sees the best so far and the next one.
static std::optional<Tile>
searchTiles(const Stages &stages, function_ref<Refusal(const Tile &)> refuses,
            function_ref<bool(const Tile &, const Tile &)> isSmallEnough) {
  std::optional<Tile> best;
  // Small tiles are the last resort, so what rules out the smallest says most.
  StringRef reason = "it has other rows than the kernels before it, or reads beyond its own";
  for (const Tile &tile : candidatesFor(stages)) {
    if (const Refusal refusal = refuses(tile)) {
      reason = *refusal;
      continue;
    }
    if (best && isSmallEnough(*best, tile))
      break;
    best = tile;
  }
  if (!best && (stages.size() > 1 || !stages[0]->rows.empty()))
    remarkMissed(stages.back()->op, "tiling", "NotTiled", reason);
  return best;
}

std::optional<Tile> chooseTile(const Stages &stages) {
  // Smaller tiles have more partial results, which is worth it only to stay in the farther cache.
  return searchTiles(
      stages, [&](const Tile &tile) { return refusesTile(stages, tile); },
      [&](const Tile &best, const Tile &next) {
        return footprintOf(stages, best) <=
               (shareOfPartials(stages, next) > kFewPartials ? kFarBytes : kNearBytes);
      });
}

Shape scaleWithRows(const Stages &stages, const Tile &tile) {
  Shape sizes(tile.begin(), tile.end());
  Extent rowBytes = 0;
  for (const auto &stage : stages)
    for (const Value result : stage->op.getResults())
      rowBytes += stage->reducesRows ? 0 : bytesInRow(result, tile.size());
  if (rowBytes.is_static())
    return sizes;
  // It is always a multiple of the smallest tile that runs well.
  int64_t least = tile.back();
  for (Tile smaller = tile; (smaller.back() /= 2) > 0 && !refusesTile(stages, smaller);)
    least = smaller.back();
  const int64_t multiple = tile.back() / least;
  sizes.set(tile.size() - 1, least * core::clamped(multiple * core::estimateOf(rowBytes) / rowBytes,
                                                   1, multiple * kMaxGrowthOfTile));
  return sizes;
}

/// What one tile has of the results that later stages read.
static Int passedBytesOf(const Stages &stages, const Tile &tile) {
  DenseSet<Value> read;
  for (const auto &stage : stages)
    read.insert_range(stage->op.getArrays());
  Int passed = 0;
  for (const auto &stage : stages)
    for (const Value result : stage->op.getResults())
      if (read.contains(result))
        passed = passed + tile.back() * Int(bytesInRow(result, tile.size())) + abi::kAlignment;
  return passed;
}

std::optional<Tile> chooseBlockTile(const Stages &stages) {
  if (llvm::any_of(stages, [](const auto &stage) {
        return stage->hasContraction() || stage->reducesRows ||
               !stage->op.template getOps<ordered::CumulativeOp>().empty();
      })) {
    remarkMissed(stages.back()->op, "tiling", "NotTiled",
                 "on a GPU, no matmul, scan or reduction across rows is part of a sweep");
    return std::nullopt;
  }
  const auto refuses = [&](const Tile &tile) -> Refusal {
    if (footprintOf(stages, tile) > kFarBytes ||
        !passedBytesOf(stages, tile).isAtMost(kMaxSharedBytes))
      return "no tile fits a block's shared memory";
    return areEfficient(stages, tile) ? Refusal() : "a tile that fits has too few rows to run well";
  };
  return searchTiles(stages, refuses, [&](const Tile &best, const Tile &) {
    return footprintOf(stages, best) <= kNearBytes;
  });
}

} // namespace tnp::codegen
