// Sorts long rows by one byte after another, from the least significant.
//
// Each row is cut into chunks, and a pass has three steps:
//
//  1. A block for each chunk counts how many of its keys have each digit.
//  2. The row's counts are scanned, in the order (digit, chunk). That gives the place at which the
//     keys of each digit from each chunk start.
//  3. A block for each chunk moves its keys there, a tile at a time. It first sorts the tile by
//     digit in shared memory, so that neighbouring threads write to neighbouring places.
//
// Atomics only ever count, so the order in which threads run has no effect.
#include "Codegen/GPU/PrefixScan.h"
#include "Codegen/GPU/Schedule.h"
#include "Codegen/GPU/Sort.h"
#include "Codegen/Loops/Expr.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

constexpr int kDigitBits = 8;
constexpr int64_t kDigits = 1 << kDigitBits;
static_assert(kDigits == kBlockThreads, "each thread keeps the counts of one digit");

/// A thread's share of a tile: more keys would not fit its registers, and more bytes would not fit
/// in shared memory beside the counters.
constexpr int64_t kMaxItems = 16, kMaxItemBytes = 128;
/// Few keys are spread over about this many blocks, down to `kMinItems` for each thread, since
/// their time is then one block's latency.
constexpr int64_t kMinBlocks = 128, kMinItems = 4;
/// Each item is a copy of the ranking code. An eager kernel has fewer, since even the shortest sort
/// waits for all of it to compile.
constexpr int64_t kItemsOfUnknown = 8;

/// How many keys of a tile each thread takes.
int64_t itemsFor(const RowSort &sort, Type index) {
  const int64_t bits =
      sort.key.getIntOrFloatBitWidth() + (sort.withPositions ? index.getIntOrFloatBitWidth() : 0);
  const int64_t fitting = std::min(kMaxItems, kMaxItemBytes * 8 / bits);
  if (!sort.rows.known() || !sort.length.known())
    return std::min(fitting, kItemsOfUnknown);
  const Int most =
      clamp(sort.rows * sort.length / (kMinBlocks * kBlockThreads), kMinItems, fitting);
  // Tiles of equal size leave the last one nearly full.
  const Int tiles = ceilDiv(sort.length, most * kBlockThreads);
  return ceilDiv(sort.length, tiles * kBlockThreads).known().value_or(fitting);
}

/// The mask of the lanes of this warp whose `digit` is the same. One vote for each bit is faster
/// than the `match` instruction, whose time grows with the number of different values.
Expr lanesWithSame(GpuBuilder &b, Expr digit) {
  const Expr all = digit.integer(-1);
  Expr same = all;
  for (const int bit : llvm::seq(kDigitBits)) {
    const Expr isSet = (digit & digit.integer(1 << bit)) != digit.zero();
    const Expr votes(
        b, NVVM::VoteSyncOp::create(b, b.getI32Type(), all, isSet, NVVM::VoteSyncKind::ballot));
    same = same & select(isSet, votes, votes ^ all);
  }
  return same;
}

/// Adds to a counter in shared memory, and returns its old value.
Value fetchAdd(GpuBuilder &b, Value counters, Int index, Value amount) {
  return LLVM::AtomicRMWOp::create(b, LLVM::AtomicBinOp::add,
                                   b.advance(counters, amount.getType(), index), amount,
                                   LLVM::AtomicOrdering::monotonic, "block");
}

/// Counts a warp's 32 digits into its `counters`. Each lane learns how many of the same digit came
/// before its own: in earlier calls, and in lower lanes.
Expr countAndRank(GpuBuilder &b, Value counters, Expr digit) {
  const Expr lane(b, truncated(b, b.thread() % kWarpThreads, digit.type())), one = digit.integer(1);
  const Expr same = lanesWithSame(b, digit), lower = one.apply<arith::ShLIOp>(lane) - one;
  // The highest lane of each digit counts for all of them.
  const Expr zeros(b, LLVM::CountLeadingZerosOp::create(b, same, /*is_zero_poison=*/true));
  const Expr leader = zeros ^ digit.integer(kWarpThreads - 1),
             inLowerLanes = (same & lower).apply<LLVM::CtPopOp>();
  const Values earlier = b.branch(lane == leader, digit.type(), [&](bool leads) {
    return Values{leads ? fetchAdd(b, counters, extended(b, digit), inLowerLanes + one)
                        : digit.zero()};
  });
  auto shared = gpu::ShuffleOp::create(b, earlier[0], leader, digit.integer(kWarpThreads),
                                       gpu::ShuffleMode::IDX);
  return Expr(b, shared.getShuffleResult()) + inLowerLanes;
}

class RadixSort {
public:
  RadixSort(GpuBuilder &builder, const RowSort &sort)
      : b(builder), sort(sort), word(b.getI32Type()), index(indexTypeFor(b, sort.length)),
        items(itemsFor(sort, index)), tileLength(items * kBlockThreads),
        chunkLength(roundUp(ceilDiv(sort.length, max(kEnoughBlocks / sort.rows, 1)), tileLength)),
        chunks(ceilDiv(sort.length, chunkLength)), count(sort.rows * sort.length) {}

  void emit() {
    // The first pass reads the input and the last writes the output. Between passes the keys lie in
    // two buffers that take turns.
    const Int buffered = min(sort.keyBytes - 1, 2) * count;
    keyBuffers = b.scratch(sort.key, buffered);
    positionBuffers = sort.withPositions ? b.scratch(index, buffered) : Value();
    counts = b.scratch(index, sort.rows * kDigits * chunks);
    const auto add = [&](Value x, Value y) -> Value { return Expr(b, x) + Expr(b, y); };
    b.forEach(sort.keyBytes, [&](Int number) {
      pass = number;
      forEachChunk(&RadixSort::countDigits);
      scanLines(b, {.lines = sort.rows,
                    .length = kDigits * chunks,
                    .element = index,
                    .combine = add,
                    .read = [&](Int row, Int i) { return b.load(countAt(row, i), index, 1); },
                    .write = [&](Int row, Int i, Value sum) { b.store(sum, countAt(row, i)); }});
      forEachChunk(&RadixSort::moveKeys);
    });
  }

private:
  struct Chunk {
    Int row;
    Range columns;
    /// Where among the row's counts this chunk has that of this thread's digit.
    Int entry;
  };

  /// Only the last tile of a row can have fewer than `tileLength` keys. It is padded with the
  /// largest key. The padding is counted and ranked like the rest, and so comes after all of it.
  struct Tile {
    Int row, firstColumn, length;
  };

  void forEachChunk(void (RadixSort::*body)(const Chunk &)) {
    b.forEachBlock(sort.rows * chunks, [&](Int block) {
      const Int chunk = block % chunks;
      (this->*body)({block / chunks, Range{0, sort.length}.run(chunkLength, chunk),
                     b.thread() * chunks + chunk});
    });
  }

  Tile tileAt(const Chunk &chunk, Int first) const {
    return {chunk.row, first,
            (sort.length % tileLength).is(0) ? tileLength : min(sort.length - first, tileLength)};
  }

  Value countAt(Int row, Int entry) {
    return b.advance(counts, index, row * kDigits * chunks + entry);
  }

  /// The buffer that the pass `number` writes.
  Value bufferOf(Value buffers, Type type, Int number) {
    return b.advance(buffers, type, number % 2 * count);
  }

  Expr digitOf(Value key) {
    const Expr shifted =
        Expr(b, key).apply<arith::ShRUIOp>(truncated(b, pass * kDigitBits, sort.key));
    const Expr low(b, truncated(b, extended(b, shifted), word));
    return low & low.integer(kDigits - 1);
  }

  /// Where in a tile this thread's `item` is. A warp has consecutive keys, and takes them 32 at a
  /// time, so the order (warp, item, lane) is the order of the row.
  Int slotOf(int64_t item) {
    return (b.thread() / kWarpThreads * items + item) * kWarpThreads + b.thread() % kWarpThreads;
  }

  /// This thread's items of `tile`: those that `initial` gives for their columns in the first pass,
  /// and later those in `buffers`. There is no branch between the loads, so all are in flight at
  /// once.
  Values loadItems(const Tile &tile, Value buffers, Type type, function_ref<Value(Int)> initial) {
    return b.branchIfBelow(pass, 1, SmallVector<Type>(items, type), [&](bool isFirst) {
      Values loaded;
      for (const int64_t item : llvm::seq(items)) {
        const Int column = tile.firstColumn + min(slotOf(item), tile.length - 1);
        loaded.push_back(isFirst ? initial(column)
                                 : b.loadAt(bufferOf(buffers, type, pass - 1), type,
                                            tile.row * sort.length + column));
      }
      return loaded;
    });
  }

  Values loadKeys(const Tile &tile) {
    Values keys = loadItems(tile, keyBuffers, sort.key,
                            [&](Int column) { return sort.read(tile.row * sort.length + column); });
    for (auto [item, key] : llvm::zip_equal(llvm::seq(items), keys))
      key = arith::SelectOp::create(b, b.isBelow(slotOf(item), tile.length), key,
                                    truncated(b, -1, sort.key));
    return keys;
  }

  void countDigits(const Chunk &chunk) {
    const Value counters = b.shared(word, kDigits);
    b.storeAt(b.zeros(word, 1), counters, b.thread());
    b.barrier();
    b.forEach({chunk.columns, tileLength}, [&](Int first) {
      for (const Value key : loadKeys(tileAt(chunk, first)))
        fetchAdd(b, counters, extended(b, digitOf(key)), truncated(b, 1, word));
    });
    b.barrier();
    b.store(truncated(b, extended(b, b.loadAt(counters, word, b.thread())), index),
            countAt(chunk.row, chunk.entry));
  }

  void moveKeys(const Chunk &chunk) {
    const Value counters = b.shared(word, kBlockWarps * kDigits), shifts = b.shared(index, kDigits);
    const Value tileKeys = b.shared(sort.key, tileLength),
                tilePositions = sort.withPositions ? b.shared(index, tileLength) : Value();
    const Value warpCounters = b.advance(counters, word, b.thread() / kWarpThreads * kDigits);
    // Each thread carries the column at which the next key with its digit belongs.
    const Values start = b.branchIfBelow(0, chunk.entry, index, [&](bool isLater) {
      return Values{isLater ? b.load(countAt(chunk.row, chunk.entry - 1), index, 1)
                            : b.zeros(index, 1)};
    });
    b.fold({chunk.columns, tileLength}, start, [&](Int first, const Values &next) {
      const Tile tile = tileAt(chunk, first);
      const Values keys = loadKeys(tile);
      for (const int64_t warp : llvm::seq(kBlockWarps))
        b.storeAt(b.zeros(word, 1), counters, warp * kDigits + b.thread());
      b.barrier();
      const auto ranks = llvm::map_to_vector(
          keys, [&](Value key) { return countAndRank(b, warpCounters, digitOf(key)); });
      b.barrier();
      const Range slots = scanCounters(counters);
      b.storeAt(truncated(b, extended(b, next[0]) - slots.begin, index), shifts, b.thread());
      b.barrier();

      Values positions;
      if (sort.withPositions)
        positions = loadItems(tile, positionBuffers, index,
                              [&](Int column) { return truncated(b, column, index); });
      // All loads come before any store, since LLVM cannot know that the arrays are distinct.
      SmallVector<Int> sortedSlots;
      for (auto [key, rank] : llvm::zip_equal(keys, ranks))
        sortedSlots.push_back(
            extended(b, rank + Expr(b, b.loadAt(warpCounters, word, extended(b, digitOf(key))))));
      for (auto [item, slot] : llvm::enumerate(sortedSlots)) {
        b.storeAt(keys[item], tileKeys, slot);
        if (sort.withPositions)
          b.storeAt(positions[item], tilePositions, slot);
      }
      b.barrier();
      storeTile(tile, tileKeys, tilePositions, shifts);
      return Values{truncated(b, extended(b, next[0]) + slots.length(), index)};
    });
  }

  /// Replaces each warp's count of each digit by the slot of the sorted tile at which those keys
  /// start. It returns the slots of all keys with this thread's digit.
  Range scanCounters(Value counters) {
    const auto counterOf = [&](int64_t warp) {
      return b.advance(counters, word, warp * kDigits + b.thread());
    };
    SmallVector<Expr> sums{{b, b.zeros(word, 1)}};
    for (const int64_t warp : llvm::seq(kBlockWarps))
      sums.push_back(sums.back() + Expr(b, b.load(counterOf(warp), word, 1)));
    const BlockPrefix prefix = scanAcrossBlock(
        b, sums.back(), [&](Value x, Value y) -> Value { return Expr(b, x) + Expr(b, y); });
    const Expr first = select({b, b.isBelow(0, b.thread())}, {b, prefix.exclusive}, sums[0]);
    for (const int64_t warp : llvm::seq(kBlockWarps))
      b.store(first + sums[warp], counterOf(warp));
    return {extended(b, first), extended(b, first + sums.back())};
  }

  /// Writes out a tile that is sorted by digit. A key's column is its slot plus its digit's shift.
  void storeTile(const Tile &tile, Value tileKeys, Value tilePositions, Value shifts) {
    b.branchIfBelow(pass, sort.keyBytes - 1, [&](bool isBuffered) {
      b.forEach({{0, tileLength}, kBlockThreads}, [&](Int first) {
        const Int slot = first + b.thread();
        const Value key = b.loadAt(tileKeys, sort.key, slot),
                    position = tilePositions ? b.loadAt(tilePositions, index, slot) : Value();
        const Expr shift(b, b.loadAt(shifts, index, extended(b, digitOf(key))));
        const Int place =
            tile.row * sort.length + extended(b, shift + Expr(b, truncated(b, slot, index)));
        b.ifBelow(slot, tile.length, [&] {
          if (!isBuffered)
            return sort.write(place, key, position ? extended(b, position) : 0);
          b.storeAt(key, bufferOf(keyBuffers, sort.key, pass), place);
          if (position)
            b.storeAt(position, bufferOf(positionBuffers, index, pass), place);
        });
      });
    });
  }

  GpuBuilder &b;
  const RowSort &sort;
  /// The types of what counts within a chunk, and within a row.
  Type word, index;
  int64_t items, tileLength;
  Int chunkLength, chunks, count;
  Value keyBuffers, positionBuffers, counts;
  /// The number of the pass that is being emitted.
  Int pass;
};

} // namespace

void emitRadixSort(GpuBuilder &builder, const RowSort &sort) { RadixSort(builder, sort).emit(); }

} // namespace tnp::codegen
