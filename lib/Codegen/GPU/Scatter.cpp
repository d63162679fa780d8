// Scatters whose windows may meet. The updates of an element are combined in their order, as on the
// CPU, so that every run gives the same bits.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/GPU/SortedScatter.h"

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
      return emitSortedScatter(b, outside, updates, window, /*startsDecide=*/areThin);
    b.forEachThread(window.singles, [&](Int element) {
      b.forEach(updates.singles, [&](Int update) {
        Evaluator point = updates.singleAt(window.singleAt(outside, element), update);
        emitStores(point);
      });
    });
  });
}

} // namespace tnp::codegen
