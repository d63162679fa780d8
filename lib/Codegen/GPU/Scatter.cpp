// Scatters whose windows may meet. The updates of an element are combined in their order, as on the
// CPU, so that every run gives the same bits.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/GPU/MergeSort.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {

/// One thread applies this many updates sooner than they are sorted.
constexpr int64_t kMaxSerialUpdates = 64;

/// Integers give the same sum in any order.
static void emitAtomics(GpuBuilder &b, const Evaluator &outside, const Node &scatter) {
  const ThreadMapping all(outside.graph, outside.graph.loops());
  b.forEachThread(all.singles, [&](Int index) {
    Evaluator point = all.singleAt(outside, index);
    const Value update = point.evaluate(scatter.operands[0]);
    LLVM::AtomicRMWOp::create(b, LLVM::AtomicBinOp::add, point.pointerTo(scatter), update,
                              LLVM::AtomicOrdering::monotonic, "device");
  });
}

/// A stable sort by address brings each place's updates together, and the first one's thread
/// applies them all.
static void emitSorted(GpuBuilder &b, const Evaluator &outside, const Node &scatter,
                       const ThreadMapping &updates, const ThreadMapping &window) {
  const Keys sorted =
      sortKeys(b, 1, updates.singles, b.getI64Type(), /*withPositions=*/true, [&](Int index) {
        return b.addressOf(updates.singleAt(outside, index).pointerTo(scatter)).materialize(b);
      });
  b.forEachThread(updates.singles * window.singles, [&](Int index) {
    const Int first = index / window.singles;
    const Evaluator element = window.singleAt(outside, index % window.singles);
    const Value key = sorted.at(b, first);
    const Int isFirst = ifLess(0, first, Int(b, key) - Int(b, sorted.at(b, max(first - 1, 0))), 1);
    b.ifBelow(0, isFirst, [&] {
      const auto updateAt = [&](Int place) {
        return updates.singleAt(element, sorted.positionAt(b, place));
      };
      Evaluator target = updateAt(first);
      const Range same{first, sorted.search(b, {first, updates.singles}, key, /*ties=*/1)};
      const Values combined =
          b.fold({same}, {target.read(scatter)}, [&](Int place, const Values &sofar) {
            Evaluator point = updateAt(place);
            return point.applyBody(scatter.op, {point.evaluate(scatter.operands[0]), sofar[0]});
          });
      target.write(scatter, combined[0]);
    });
  });
}

void emitOrderedScatter(GpuBuilder &b, const Evaluator &outside) {
  const KernelGraph &graph = outside.graph;
  const Node &scatter = *graph.stores().front();
  if (isIntegerSum(scatter.op) && llvm::is_contained({4, 8}, scatter.bytes()))
    return emitAtomics(b, outside, scatter);

  // Windows that are one element thick along each axis with starts are the same or do not meet.
  // Any others count element by element.
  const bool areThin = llvm::all_of(
      scatter.startAxes, [&](int64_t axis) { return scatter.position[axis].steps.empty(); });
  const ArrayRef<LoopId> loops = graph.loops();
  const ArrayRef<LoopId> ordered = loops.take_while([&](LoopId loop) {
    return !areThin || !scatter.variesAlong(loop) || !scatter.isEvenAlong(loop);
  });
  const ThreadMapping updates(graph, ordered), window(graph, loops.drop_front(ordered.size()));
  b.branchIfBelow(kMaxSerialUpdates, updates.singles, [&](bool areMany) {
    if (areMany)
      return emitSorted(b, outside, scatter, updates, window);
    b.forEachThread(window.singles, [&](Int element) {
      b.forEach(updates.singles, [&](Int update) {
        Evaluator point = updates.singleAt(window.singleAt(outside, element), update);
        emitStores(point);
      });
    });
  });
}

} // namespace tnp::codegen
