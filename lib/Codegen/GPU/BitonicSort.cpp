// Sorts short rows in shared memory, by Batcher's bitonic network.
//
// Each row is padded to a power of two with the largest key, and a block takes as many rows as give
// each thread a pair. Sorted runs of 1, 2, 4, ... are then merged. A merge first compares each key
// with its mirror image in the two runs, and then with the key at half the distance, and so on:
//
//     0 1 2 3 4 5 6 7      0-7 1-6 2-5 3-4      0-2 1-3 4-6 5-7      0-1 2-3 4-5 6-7
//
// The network by itself is not stable, so equal keys compare by their first positions.
#include "Codegen/GPU/Sort.h"
#include "Codegen/Loops/Expr.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

class BitonicSort {
public:
  BitonicSort(GpuBuilder &builder, const RowSort &sort)
      : b(builder), sort(sort), padded(powerOfTwoFor(sort.length, kMaxBitonicLength)),
        slots(max(padded, 2 * kBlockThreads)), blockRows(slots / padded) {}

  void emit() {
    b.forEachBlock(ceilDiv(sort.rows, blockRows), [&](Int block) {
      const int64_t capacity = slots.known().value_or(kMaxBitonicLength);
      keys = b.shared(sort.key, capacity);
      positions = sort.withPositions ? b.shared(b.getI16Type(), capacity) : Value();
      load(block);
      const Expr one = word(1), end = word(padded);
      b.foldWhile(
          {one}, [&](const Values &run) -> Value { return Expr(b, run[0]) < end; },
          [&](const Values &run) {
            merge({b, run[0]});
            return Values{Expr(b, run[0]) << 1};
          });
      b.barrier();
      store(block);
    });
  }

private:
  /// Slots are numbered in 32 bits, which halves the instructions of the innermost loop.
  Expr word(Int value) { return {b, truncated(b, value, b.getI32Type())}; }

  /// Runs `body` for each index below `count`, a multiple of the block's size.
  void shareAmongThreads(Int count, function_ref<void(Int)> body) {
    b.forEach({{0, count}, kBlockThreads}, [&](Int first) { body(first + b.thread()); });
  }

  /// Runs `body` with each slot, its column, and the index of its key. For padding, that index is
  /// past the last row.
  void forEachSlot(Int block, function_ref<void(Int, Int, Int)> body) {
    shareAmongThreads(slots, [&](Int slot) {
      const Int inBlock = extended(b, word(slot) / word(padded)), column = slot - inBlock * padded;
      const Int index = (block * blockRows + inBlock) * sort.length + column;
      body(slot, column, ifLess(column, sort.length, index, count()));
    });
  }

  Int count() const { return sort.rows * sort.length; }

  void load(Int block) {
    forEachSlot(block, [&](Int slot, Int column, Int index) {
      const Values key = b.branchIfBelow(index, count(), sort.key, [&](bool isReal) {
        return Values{isReal ? sort.read(index) : truncated(b, -1, sort.key)};
      });
      b.storeAt(key[0], keys, slot);
      if (positions)
        b.storeAt(truncated(b, column, b.getI16Type()), positions, slot);
    });
  }

  void store(Int block) {
    forEachSlot(block, [&](Int slot, Int, Int index) {
      b.ifBelow(index, count(), [&] {
        sort.write(index, b.loadAt(keys, sort.key, slot),
                   positions ? extended(b, b.loadAt(positions, b.getI16Type(), slot)) : 0);
      });
    });
  }

  /// Merges each two neighbouring sorted runs of length `run`.
  void merge(Expr run) {
    const Expr one = word(1);
    // Partners differ in the bits of `mask`, of which `distance` is the highest.
    const auto step = [&](const Values &state) {
      const Expr distance(b, state[0]), mask(b, state[1]);
      b.barrier();
      shareAmongThreads(slots / 2, [&](Int number) {
        // The lower partner is the pair's number with a zero bit inserted at `distance`.
        const Expr pair = word(number), low = (pair << 1) - (pair & (distance - one));
        order(extended(b, low), extended(b, low ^ mask));
      });
      return Values{distance >> 1, distance >> 1};
    };
    b.foldWhile(
        {run, (run << 1) - one},
        [&](const Values &state) -> Value { return Expr(b, state[0]) >= one; }, step);
  }

  /// Swaps the two slots if they are out of order.
  void order(Int low, Int high) {
    const Expr first(b, b.loadAt(keys, sort.key, low)), second(b, b.loadAt(keys, sort.key, high));
    Expr swaps = second.compare(arith::CmpIPredicate::ult, first);
    const auto put = [&](Value memory, Expr lower, Expr upper) {
      b.storeAt(select(swaps, upper, lower), memory, low);
      b.storeAt(select(swaps, lower, upper), memory, high);
    };
    if (positions) {
      const Expr from(b, b.loadAt(positions, b.getI16Type(), low)),
          to(b, b.loadAt(positions, b.getI16Type(), high));
      swaps = swaps | ((first == second) & (to < from));
      put(positions, from, to);
    }
    put(keys, first, second);
  }

  GpuBuilder &b;
  const RowSort &sort;
  /// The slots of one row, those of a block, and its rows.
  Int padded, slots, blockRows;
  /// In shared memory. `positions` may be null.
  Value keys, positions;
};

} // namespace

void emitBitonicSort(GpuBuilder &builder, const RowSort &sort) {
  BitonicSort(builder, sort).emit();
}

} // namespace tnp::codegen
