// Reduce, then scan. A long line is cut into chunks. One launch finds the total of each chunk, a
// second scans those totals, and a third scans each chunk, starting from the total before it.
// A single pass in which blocks wait for their predecessors would read less, but its grouping of
// the terms would depend on which block finishes first.
#include "Codegen/GPU/PrefixScan.h"

#include "Codegen/GPU/Schedule.h"
#include "Core/Assert.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tnp::codegen {

/// `term` after `sofar`, if `before` elements come before it; `term` alone if none do.
static Value combineIfAny(GpuBuilder &b, ScanCombiner combine, Value term, Value sofar,
                          Int before) {
  return arith::SelectOp::create(b, b.isBelow(0, max(before, 0)), combine(term, sofar), term);
}

BlockPrefix scanAcrossBlock(GpuBuilder &b, Value value, ScanCombiner combine) {
  const Int lane = b.thread() % kWarpThreads, warp = b.thread() / kWarpThreads;
  for (int32_t distance = 1; distance < kWarpThreads; distance *= 2)
    value = combineIfAny(b, combine, value, b.fromBelow(value, distance), lane + 1 - distance);
  const Value lowerLanes = b.fromBelow(value, 1);

  // There are so few warps that each thread combines their totals for itself.
  Value total, lowerWarps;
  b.borrowingShared([&] {
    const Value totals = b.shared(value.getType(), kBlockWarps);
    b.ifBelow(kWarpThreads - 1 - lane, 1, [&] { b.storeAt(value, totals, warp); });
    b.barrier();
    lowerWarps = total = b.loadAt(totals, value.getType(), 0);
    for (const int64_t other : llvm::seq<int64_t>(1, kBlockWarps)) {
      total = combine(b.loadAt(totals, value.getType(), other), total);
      lowerWarps = arith::SelectOp::create(b, b.isBelow(other, warp), total, lowerWarps);
    }
  });
  return {arith::SelectOp::create(b, b.isBelow(0, lane),
                                  combineIfAny(b, combine, lowerLanes, lowerWarps, warp),
                                  lowerWarps),
          total};
}

namespace {

/// A thread keeps this much of a tile in registers. More would only lengthen the code.
constexpr int64_t kMaxItems = 16, kMaxItemBytes = 64;
/// A line of unknown length may be short, and leave most of a large tile empty.
constexpr int64_t kMaxItemsOfUnknown = 8;
/// Two more launches cost about as much as a block takes for this many tiles.
constexpr int64_t kMinChunkTiles = 2;

/// How many consecutive elements each thread takes. The number is odd, so that the threads of a
/// warp find theirs in different banks of shared memory.
int64_t itemsFor(Type element, Int length) {
  const int64_t most = std::min(length.known() ? kMaxItems : kMaxItemsOfUnknown,
                                kMaxItemBytes * 8 / element.getIntOrFloatBitWidth());
  return std::min(most - 1, ceilDiv(length, kBlockThreads).known().value_or(most) | 1);
}

/// One block scans a range, a tile at a time.
class TileScan {
public:
  using Reader = function_ref<Value(Int)>;
  using Writer = function_ref<void(Int, Value)>;

  TileScan(GpuBuilder &builder, const LineScan &scan, Int longest)
      : b(builder), scan(scan), items(itemsFor(scan.element, longest)) {}

  int64_t tileLength() const { return items * kBlockThreads; }

  /// Continues a scan that began at `origin`, and has given `before` if `range` starts later. It
  /// returns the last result, provided that `range` consists of whole tiles. `write` may be null.
  Value emit(Range range, Int origin, Value before, Reader read, Writer write) {
    const Value tile = b.shared(scan.element, tileLength());
    const auto scanTile = [&](Int first, const Values &carried) {
      // Neighbouring threads read neighbouring elements. Shared memory then regroups them, so that
      // each thread has consecutive ones. Past the end, the last element repeats.
      const auto stage = [&](Int start, const Values &none) {
        const Int slot = start + b.thread();
        b.storeAt(read(min(first + slot, range.end - 1)), tile, slot);
        return none;
      };
      b.fold({{0, tileLength()}, kBlockThreads}, {}, stage, scan.unrollsReads ? items : 1);
      b.barrier();
      const Int own = b.thread() * items;
      SmallVector<Value> running{b.loadAt(tile, scan.element, own)};
      for (const int64_t item : llvm::seq<int64_t>(1, items))
        running.push_back(scan.combine(b.loadAt(tile, scan.element, own + item), running.back()));
      const BlockPrefix prefix = scanAcrossBlock(b, running.back(), scan.combine);

      const auto afterEarlierTiles = [&](Value value) {
        return combineIfAny(b, scan.combine, value, carried[0], first - origin);
      };
      if (write) {
        const Value earlier = arith::SelectOp::create(
            b, b.isBelow(0, own), afterEarlierTiles(prefix.exclusive), carried[0]);
        for (auto [item, value] : llvm::zip_equal(llvm::seq(items), running))
          b.storeAt(combineIfAny(b, scan.combine, value, earlier, first - origin + own), tile,
                    own + item);
        b.barrier();
        for (const int64_t item : llvm::seq(items)) {
          const Int slot = item * kBlockThreads + b.thread();
          const Value result = b.loadAt(tile, scan.element, slot);
          b.ifBelow(slot, range.end - first, [&] { write(first + slot, result); });
        }
      }
      return Values{afterEarlierTiles(prefix.total)};
    };
    return b.fold({range, tileLength()}, {before}, scanTile).front();
  }

private:
  GpuBuilder &b;
  const LineScan &scan;
  int64_t items;
};

} // namespace

void scanLines(GpuBuilder &b, const LineScan &scan) {
  TNP_ASSERT(!b.isInLaunch(), "a scan has launches of its own");
  TileScan tiles(b, scan, scan.length);
  const Int wanted =
      max(min(kEnoughBlocks / scan.lines, scan.length / (kMinChunkTiles * tiles.tileLength())), 1);
  const Int chunkLength = roundUp(ceilDiv(scan.length, wanted), tiles.tileLength()),
            chunks = ceilDiv(scan.length, chunkLength);
  const Value totals = chunks.is(1) ? Value() : b.scratch(scan.element, scan.lines * chunks),
              none = b.zeros(scan.element, 1);
  const auto totalAt = [&](Int block) { return b.loadAt(totals, scan.element, block); };
  const auto forEachChunk = [&](function_ref<void(Int, Int, Range, TileScan::Reader)> body) {
    b.forEachBlock(scan.lines * chunks, [&](Int block) {
      const Int line = block / chunks;
      body(block, line, Range{0, scan.length}.run(chunkLength, block % chunks),
           [&](Int index) { return scan.read(line, index); });
    });
  };

  b.ifBelow(1, chunks, [&] {
    // The last chunk of a line may end within a tile. Its total is then wrong, but never used.
    forEachChunk([&](Int block, Int, Range range, TileScan::Reader read) {
      const Value total = tiles.emit(range, range.begin, none, read, nullptr);
      b.ifBelow(b.thread(), 1, [&] { b.storeAt(total, totals, block); });
    });
    b.forEachBlock(scan.lines, [&](Int line) {
      const Range range{line * chunks, (line + 1) * chunks};
      TileScan(b, scan, chunks.known().value_or(kBlockThreads))
          .emit(range, range.begin, none, totalAt,
                [&](Int block, Value value) { b.storeAt(value, totals, block); });
    });
  });
  forEachChunk([&](Int block, Int line, Range range, TileScan::Reader read) {
    const Values before = b.branchIfBelow(0, range.begin, scan.element, [&](bool isLater) {
      return Values{isLater ? totalAt(block - 1) : none};
    });
    tiles.emit(range, 0, before[0], read,
               [&](Int index, Value value) { scan.write(line, index, value); });
  });
}

} // namespace tnp::codegen
