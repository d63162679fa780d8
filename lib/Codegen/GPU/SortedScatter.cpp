// A stable sort by place turns the updates of each place into a run, in their first order. One
// thread must combine a run's updates of an element one after another, to round as the CPU does.
// But the whole block computes them, into shared memory, so that this thread never waits for a load
// from global memory.
#include "Codegen/GPU/SortedScatter.h"

#include "Codegen/GPU/Sort.h"
#include "Codegen/Loops/Expr.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// A thread's share of a stage: this many updates at most, of this many bytes in all. That leaves
/// room in shared memory for several blocks.
constexpr int64_t kMaxStagedUpdates = 8, kMaxStagedBytes = 64;
/// A thread takes this many elements of a wide window, which share the work of finding it.
constexpr int64_t kWideColumns = 4;
/// A block's own updates leave this part of a stage free, for the rest of its last run.
constexpr int64_t kSlackDivisor = 8;

using KeyReader = function_ref<Expr(Int)>;

/// Where the run of equal keys around `index` ends, or `limit` if that is sooner. It gallops, so a
/// short run takes few loads.
Int endOfRun(GpuBuilder &b, KeyReader keyAt, Int index, Int limit) {
  const Expr key = keyAt(index);
  const auto isInRun = [&](Int place) -> Value { return keyAt(min(place, limit - 1)) == key; };
  const auto search = [&] {
    const Int distance(
        b, b.foldWhile(
                {Int(1).materialize(b)},
                [&](const Values &step) { return isInRun(index + Int(b, step[0])); },
                [&](const Values &step) { return Values{(2 * Int(b, step[0])).materialize(b)}; })
               .front());
    // The first of these two is in the run, and the second is not.
    const Values ends{(index + distance / 2).materialize(b), (index + distance).materialize(b)};
    const auto bisect = [&](const Values &range) {
      const Value middle = ((Int(b, range[0]) + Int(b, range[1])) / 2).materialize(b),
                  isIn = isInRun({b, middle});
      return Values{arith::SelectOp::create(b, isIn, middle, range[0]),
                    arith::SelectOp::create(b, isIn, range[1], middle)};
    };
    return b.foldWhile(
        ends, [&](const Values &range) { return b.isBelow(Int(b, range[0]) + 1, {b, range[1]}); },
        bisect)[1];
  };
  return {b, b.branch(isInRun(limit - 1), b.getI64Type(), [&](bool reachesLimit) {
                return Values{reachesLimit ? limit.materialize(b) : search()};
              }).front()};
}

class SortedScatter {
public:
  SortedScatter(GpuBuilder &builder, const Evaluator &outside, const ThreadMapping &updates,
                const ThreadMapping &window)
      : b(builder), outside(outside), scatter(*outside.graph.stores().front()), updates(updates),
        window(window), count(updates.singles), positionType(indexTypeFor(b, count)),
        lanes(powerOfTwoFor(window.singles, kWarpThreads)),
        columns(window.singles.known() >= kWideColumns * kWarpThreads ? kWideColumns : 1),
        depth(std::min(kMaxStagedUpdates, kMaxStagedBytes / (columns * scatter.bytes()))) {}

  /// Numbers the places by their starts. Few places then need few passes of the sort.
  void sortByStarts() {
    Int places = 1;
    for (const int64_t axis : scatter.startAxes)
      places = places * scatter.buffer->extents[axis];
    sortBy(places, [&](Evaluator &update) {
      Int place = 0;
      for (auto [start, axis] : llvm::zip_equal(scatter.starts(), scatter.startAxes))
        place = place * scatter.buffer->extents[axis] + Int(b, update.evaluate(start));
      return place;
    });
  }

  /// Numbers the places by how far they are from the lowest address of the target.
  void sortByAddresses() {
    const Buffer &target = *scatter.buffer;
    Int lowest = 0, highest = 0;
    for (auto [extent, stride] : llvm::zip_equal(target.extents, target.strides)) {
      lowest = lowest + (extent - 1) * min(stride, 0);
      highest = highest + (extent - 1) * max(stride, 0);
    }
    sortBy(highest - lowest + 1, [&](Evaluator &update) {
      const Int bytes = b.addressOf(update.pointerTo(scatter)) - b.addressOf(target.pointer);
      return (bytes - lowest * scatter.bytes()) / scatter.bytes();
    });
  }

  /// A block takes the runs that start among its own sorted updates, and one slice of their
  /// windows. So no other block touches those elements.
  void combineRuns() {
    const Int stageLength = depth * kBlockThreads / lanes,
              ownLength = stageLength - stageLength / kSlackDivisor,
              slices = ceilDiv(window.singles, lanes * columns);
    b.forEachBlock(ceilDiv(count, ownLength) * slices, [&](Int block) {
      stagedKeys = b.shared(keyType, depth * kBlockThreads);
      stagedTerms = b.shared(scatter.element(), columns * depth * kBlockThreads);
      firstElement = block % slices * lanes * columns + b.thread() % lanes;
      const Range runs = runsStartingIn(Range{0, count}.run(ownLength, block / slices));
      // A run that is longer than a stage carries its result on through the target.
      b.forEach(ceilDiv(runs.length(), stageLength), [&](Int number) {
        const Range stage = runs.run(stageLength, number);
        computeTerms(stage);
        b.barrier();
        b.ifBelow(firstElement, window.singles, [&] { combineTerms(stage); });
        b.barrier();
      });
    });
  }

private:
  void sortBy(Int places, function_ref<Int(Evaluator &)> placeOf) {
    keyType = indexTypeFor(b, places);
    Int keyBytes = 1;
    for (unsigned bits = 8; bits < keyType.getIntOrFloatBitWidth(); bits += 8)
      keyBytes = keyBytes + ifLess(int64_t{1} << bits, places, 1, 0);
    // Any amount of work may be fused into the starts, so they are computed just once.
    const Value unsorted = b.scratch(keyType, count);
    b.forEachThread(count, [&](Int index) {
      Evaluator update = updates.singleAt(outside, index);
      b.storeAt(truncated(b, placeOf(update), keyType), unsorted, index);
    });
    keys = b.scratch(keyType, count);
    positions = b.scratch(positionType, count);
    const auto write = [&](Int index, Value key, Int position) {
      b.storeAt(key, keys, index);
      b.storeAt(truncated(b, position, positionType), positions, index);
    };
    sortRows(b, {.rows = 1,
                 .length = count,
                 .key = keyType,
                 .keyBytes = keyBytes,
                 .withPositions = true,
                 .read = [&](Int index) { return b.loadAt(unsorted, keyType, index); },
                 .write = write});
  }

  /// All updates of the runs that start in `own`. There are none if it lies within an earlier run.
  Range runsStartingIn(Range own) {
    const auto keyAt = [&](Int index) { return Expr(b, b.loadAt(keys, keyType, index)); };
    const auto ifAny = [&](Int length, Int otherwise, function_ref<Int()> body) {
      return Int(b, b.branchIfBelow(0, length, b.getI64Type(), [&](bool isAny) {
                       return Values{(isAny ? body() : otherwise).materialize(b)};
                     }).front());
    };
    const Int begin =
        ifAny(own.begin, 0, [&] { return endOfRun(b, keyAt, own.begin - 1, own.end); });
    return {begin,
            ifAny(own.end - begin, begin, [&] { return endOfRun(b, keyAt, own.end - 1, count); })};
  }

  /// Runs `body` with each of this thread's updates, counted from the start of a stage.
  void forEachStaged(function_ref<void(Int)> body) {
    b.forEach(depth, [&](Int row) { body(row * (kBlockThreads / lanes) + b.thread() / lanes); });
  }

  /// Where in shared memory this thread's lane has the key of an update, or one of its terms.
  Int slotOf(Int staged, int64_t column = 0) {
    return column * depth * kBlockThreads + staged * lanes + b.thread() % lanes;
  }

  /// This thread's elements of the update at `sorted`. Past the window's end it repeats its first
  /// one, which is harmless, as it reads all of them before it writes any.
  std::vector<Evaluator> elementsOf(Int sorted) {
    const Evaluator update =
        updates.singleAt(outside, extended(b, b.loadAt(positions, positionType, sorted)));
    std::vector<Evaluator> elements;
    for (const int64_t column : llvm::seq(columns)) {
      Int element = firstElement + column * lanes;
      if (!(window.singles % (lanes * columns)).is(0))
        element = ifLess(element, window.singles, element, min(firstElement, window.singles - 1));
      elements.push_back(window.singleAt(update, element));
    }
    return elements;
  }

  /// Past the stage's end the last update repeats, so that no branch comes between the loads.
  void computeTerms(Range stage) {
    forEachStaged([&](Int staged) {
      const Int sorted = min(stage.begin + staged, stage.end - 1);
      b.storeAt(b.loadAt(keys, keyType, sorted), stagedKeys, slotOf(staged));
      Values terms;
      for (Evaluator &element : elementsOf(sorted))
        terms.push_back(element.evaluate(scatter.operands[0]));
      for (auto [column, term] : llvm::zip_equal(llvm::seq(columns), terms))
        b.storeAt(term, stagedTerms, slotOf(staged, column));
    });
  }

  /// The thread that has the first update of a run in this stage combines all of them.
  void combineTerms(Range stage) {
    const auto keyAt = [&](Int staged) {
      return Expr(b, b.loadAt(stagedKeys, keyType, slotOf(staged)));
    };
    forEachStaged([&](Int first) {
      // The repeats of the last update have its key, so none of them starts a run.
      const Expr startsRun =
          Expr(b, b.isBelow(first, 1)) | (keyAt(first) != keyAt(max(first - 1, 0)));
      b.branch(startsRun, [&](bool starts) {
        if (starts)
          combineRun(stage.begin + first, {first, endOfRun(b, keyAt, first, stage.length())});
      });
    });
  }

  void combineRun(Int sorted, Range run) {
    std::vector<Evaluator> targets = elementsOf(sorted);
    Values old;
    for (Evaluator &target : targets)
      old.push_back(target.read(scatter));
    const Values results = b.fold({run}, old, [&](Int staged, Values sofar) {
      for (auto [column, value] : llvm::zip_equal(llvm::seq(columns), sofar)) {
        const Value term = b.loadAt(stagedTerms, scatter.element(), slotOf(staged, column));
        value = targets[column].applyBody(scatter.op, {term, value}).front();
      }
      return sofar;
    });
    for (auto [target, result] : llvm::zip_equal(targets, results))
      target.write(scatter, result);
  }

  GpuBuilder &b;
  const Evaluator &outside;
  const Node &scatter;
  const ThreadMapping &updates, &window;
  Int count;
  Type positionType, keyType;
  /// So many neighbouring threads share an update, and each takes `columns` of its elements. In a
  /// stage, each thread has `depth` updates.
  Int lanes;
  int64_t columns, depth;
  /// The sorted updates: their places, and their first positions.
  Value keys, positions;
  /// In the launch that combines them: its shared memory, and this thread's first element.
  Value stagedKeys, stagedTerms;
  Int firstElement;
};

} // namespace

void emitSortedScatter(GpuBuilder &builder, const Evaluator &outside, const ThreadMapping &updates,
                       const ThreadMapping &window, bool startsDecide) {
  SortedScatter scatter(builder, outside, updates, window);
  if (startsDecide)
    scatter.sortByStarts();
  else
    scatter.sortByAddresses();
  scatter.combineRuns();
}

} // namespace tnp::codegen
