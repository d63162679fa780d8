// The loops over a kernel's results, cut into a grid of tasks.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/ThreadCount.h"
#include "Codegen/CPU/Traversal.h"

using namespace mlir;

namespace tnp::codegen {

/// Enough to keep every core of a large machine busy until the end.
constexpr int64_t kMaxTasks = 256;
/// A window of this much work is worth the branch by which each thread finds its own.
constexpr int64_t kMinOwnedWork = 256;

/// Windows that may overlap keep their order. Those that are one element thick along an axis can
/// only meet if they start at the same place there, so each thread takes some of those places.
static void emitOrderedScatter(const Evaluator &outside, const CostModel &costs,
                               const Node &scatter) {
  const KernelGraph &graph = outside.graph;

  LoopBuilder &b = outside.b;
  const ArrayRef<LoopId> loops = graph.loops();
  const ArrayRef<LoopId> windowLoops = loops.drop_while(
      [&](LoopId loop) { return !scatter.variesAlong(loop) || !scatter.isEvenAlong(loop); });
  const auto *thin = llvm::find_if(
      scatter.startAxes, [&](int64_t axis) { return scatter.position[axis].steps.empty(); });
  // With strides of any kind, windows that start at different places might meet too.
  const bool isDense =
      llvm::all_of(scatter.buffer->extents, [](Int extent) { return extent.known(); });
  const bool isShared = isDense && thin != scatter.startAxes.end() && !windowLoops.empty() &&

                        !graph.work(windowLoops, &scatter).isAtMost(kMinOwnedWork);
  Schedule schedule = costs.schedule(loops.take_back(1), &scatter, /*reduces=*/false);
  schedule.loops.assign(isShared ? windowLoops : loops);
  const auto emitWindows = [&](const Evaluator &point) {
    traverse(point, costs, schedule, graph.spansOf(schedule.loops), &scatter, emitStores);
  };
  if (!isShared)
    return emitWindows(outside);

  const Use start = scatter.starts()[thin - scatter.startAxes.begin()];
  const Schedule starts{llvm::to_vector(loops.drop_back(windowLoops.size()))};
  const Int owners =
      threadsUpTo(b, costs.taskCount(graph.work(loops, &scatter), costs.target.threads));
  const Int places = ceilDiv(scatter.buffer->extents[*thin], owners);
  b.forEachTask(owners, [&](Int owner) {
    traverse(outside, costs, starts, graph.spansOf(starts.loops), start.node,
             [&](Evaluator &point) {
               b.ifBelow(Int(b, point.evaluate(start)) - owner * places, places,
                         [&] { emitWindows(point); });
             });
  });
}

void emitLoopNest(const Evaluator &outside, const CostModel &costs) {
  const KernelGraph &graph = outside.graph;
  const Node &store = *graph.stores().front();
  auto scatter = dyn_cast_if_present<ordered::ScatterOp>(store.op);
  if (scatter && !scatter.getUnique() && scatter.getStartRank() > 0)
    return emitOrderedScatter(outside, costs, store);
  Schedule schedule = costs.schedule(graph.loops(), graph.stores(), /*reduces=*/false);
  schedule.mayRepeat = !scatter;

  // Outer loops are cut first, so that a task's memory is contiguous where it can be.
  const Int work = graph.work(
      llvm::to_vector(llvm::concat<const LoopId>(graph.loops(), store.loops)), graph.stores());
  Int wanted = costs.taskCount(work, kMaxTasks), tasks = 1;
  SmallVector<Int> lengths, counts;
  SmallVector<int64_t> grains;
  for (auto [depth, loop] : llvm::enumerate(schedule.loops)) {
    const bool isTiled = !schedule.transposed.empty() && depth + 2 == schedule.loops.size();
    grains.push_back(isTiled ? kTransposedTile : schedule.widthsOf(loop).front());
    lengths.push_back(roundUp(ceilDiv(graph.extent(loop), wanted), grains.back()));
    counts.push_back(ceilDiv(graph.extent(loop), lengths.back()));
    tasks = tasks * counts.back();
    wanted = max(wanted / counts.back(), 1);
  }

  outside.b.forEachTask(tasks, [&](Int task) {
    SmallVector<Span> spans = graph.spansOf(schedule.loops);
    for (auto [span, length, grain, count, index] :
         llvm::zip_equal(spans, lengths, grains, counts, delinearize(task, counts)))
      if (!count.is(1))
        span = {span.range.run(length, index), grain, length.known()};
    traverse(outside, costs, schedule, spans, graph.stores(), emitStores);
  });
}

} // namespace tnp::codegen
