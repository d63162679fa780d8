// The loops over a kernel's results, cut into a grid of tasks.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/ThreadCount.h"
#include "Codegen/CPU/Traversal.h"

using namespace mlir;

namespace tnp::codegen {

/// Each thread goes through all windows, and applies those that start among its own places.
static void emitSplitScatter(const Evaluator &outside, kernel::CpuAttr schedule,
                             const SplitScatter &split, Traversal windows) {
  const KernelGraph &graph = outside.graph;
  LoopBuilder &b = outside.b;
  windows.nest.loops.assign(split.windowLoops);
  const Traversal starts{{llvm::to_vector(split.startLoops)}, {split.start.node}};
  const Int owners =
      threadsUpTo(b, countTasks(graph.work(), schedule.getTaskWork(), schedule.getMaxThreads()));
  const Int places = ceilDiv(graph.stores()[0]->buffer->extents[split.axis], owners);
  b.forEachTask(owners, [&](Int owner) {
    starts.emit(outside, graph.spansOf(split.startLoops), [&](Evaluator &point) {
      b.ifBelow(Int(b, point.evaluate(split.start)) - owner * places, places,
                [&] { windows.emit(point, graph.spansOf(split.windowLoops), emitStores); });
    });
  });
}

static void emitInTiles(const Evaluator &outside, kernel::CpuAttr schedule,
                        const Traversal &results) {
  const KernelGraph &graph = outside.graph;
  const ArrayRef<LoopId> loops = results.nest.loops;
  const DenseI64ArrayAttr given = schedule.getResults().getTile();
  const SmallVector<Int> tile = given ? llvm::to_vector_of<Int>(given.asArrayRef())
                                      : tileFor(graph, results.nest, schedule.getTaskWork());
  SmallVector<Int> grid;
  for (auto [loop, size] : llvm::zip_equal(loops, tile))
    grid.push_back(countTiles(graph.extent(loop), size));

  outside.b.forEachTask(llvm::product_of(grid, Int(1)), [&](Int task) {
    SmallVector<Span> spans = graph.spansOf(loops);
    for (auto [depth, index] : llvm::enumerate(delinearize(task, grid)))
      if (!grid[depth].is(1))
        spans[depth] = {spans[depth].range.run(tile[depth], index), grainOf(results.nest, depth),
                        tile[depth].known()};
    results.emit(outside, spans, emitStores);
  });
}

void emitLoopNest(LoopBuilder &b, const KernelGraph &graph, kernel::CpuAttr schedule) {
  const auto reduce = [&](const Node &node, Evaluator &point) {
    return emitReduction(node, point, schedule);
  };
  const Evaluator outside(b, graph, reduce);
  // To store an element twice does no harm, but to update it in place twice does.
  const bool isInPlace = llvm::any_of(graph.nodes(), [&](const Node &node) {
    const Buffer *firstResult = graph.stores()[0]->buffer;
    return node.kind == Node::Kind::Scatter ||
           (node.kind == Node::Kind::Load && node.buffer >= firstResult);
  });
  const Traversal results{NestSchedule::of(schedule.getResults(), graph.loops()),
                          llvm::to_vector(graph.stores()), schedule.getVectorBytes(),
                          /*mayRepeat=*/!isInPlace};
  if (const auto split = schedule.getSplitsTarget() ? SplitScatter::of(graph) : std::nullopt)
    emitSplitScatter(outside, schedule, *split, results);
  else if (graph.orderedScatter())
    results.emit(outside, graph.spansOf(graph.loops()), emitStores);
  else
    emitInTiles(outside, schedule, results);
}

} // namespace tnp::codegen
