// The loops over a kernel's results: cut into a grid of tasks, and vectorized innermost.
#include "Codegen/CPU/Emitters.h"

using namespace mlir;

namespace tnp::codegen {

/// Enough to keep every core of a large machine busy until the end.
constexpr int64_t kMostTasks = 256;

static void emitLoops(Evaluator point, const Schedule &schedule, ArrayRef<Range> ranges,
                      size_t depth) {
  if (depth == ranges.size()) {
    // All loads come before any store, since LLVM cannot know that the buffers are distinct.
    const ArrayRef<const Node *> stores = point.graph.stores();
    const auto values = llvm::map_to_vector(
        stores, [&](const Node *store) { return point.evaluate(store->operands[0]); });
    for (auto [store, value] : llvm::zip_equal(stores, values))
      point.write(*store, value);
    return;
  }
  const LoopId loop = schedule.loops[depth];
  for (const Segment &segment :
       cover(ranges[depth], point.graph.extent(loop), schedule.widthsAt(depth)))
    point.b.forEach(segment, [&](Int index) {
      emitLoops(point.at(loop, index, segment.width), schedule, ranges, depth + 1);
    });
}

void emitLoopNest(const Evaluator &outside) {
  const KernelGraph &graph = outside.graph;
  const Schedule schedule =
      outside.costs.schedule(graph.loops(), graph.stores(), /*reduces=*/false);

  // Outer loops are cut first, so that a task's memory is contiguous where it can be.
  Int wanted = CostModel::taskCount(outside.costs.work(graph.loops(), graph.stores()), kMostTasks);
  Int tasks = 1;
  SmallVector<Int> lengths, counts;
  for (auto [depth, loop] : llvm::enumerate(schedule.loops)) {
    const Int extent = graph.extent(loop);
    lengths.push_back(roundUp(ceilDiv(extent, wanted), schedule.widthsAt(depth).front()));
    counts.push_back(ceilDiv(extent, lengths.back()));
    tasks = tasks * counts.back();
    wanted = max(wanted / counts.back(), 1);
  }

  outside.b.forEachTask(tasks, [&](Int task) {
    SmallVector<Range> ranges;
    for (auto [loop, length, index] :
         llvm::zip_equal(schedule.loops, lengths, delinearize(task, counts)))
      ranges.push_back(runOf({0, graph.extent(loop)}, length, index));
    emitLoops(outside, schedule, ranges, 0);
  });
}

} // namespace tnp::codegen
