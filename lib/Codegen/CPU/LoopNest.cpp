// The loops over a kernel's results: cut into a grid of tasks, and vectorized innermost.
#include "Codegen/CPU/Emitters.h"

using namespace mlir;

namespace tnp::codegen {

/// Enough to keep every core of a large machine busy until the end.
constexpr int64_t kMostTasks = 256;

static void emitCumulative(const Node &node, const Evaluator &point) {
  LoopBuilder &b = point.b;
  const Value identity =
      arith::ConstantOp::create(b, cast<ordered::CumulativeOp>(node.op).getIdentity());
  const LoopId loop = node.loops.front();
  b.fold({{0, point.graph.extent(loop)}}, {b.widen(identity, point.widthOf(node))},
         [&](Int index, const Values &sofar) {
           Evaluator here = point.at(loop, index);
           const Values next = here.applyBody(node, {here.evaluate(node.operands[0]), sofar[0]});
           here.write(node, next[0]);
           return next;
         });
}

static void emitStores(Evaluator &point) {
  const ArrayRef<const Node *> stores = point.graph.stores();
  if (stores[0]->kind == Node::Kind::Cumulative)
    return emitCumulative(*stores[0], point);
  // All loads come before any store, since LLVM cannot know that the buffers are distinct.
  const auto values = llvm::map_to_vector(
      stores, [&](const Node *store) { return point.evaluate(store->operands[0]); });
  if (stores[0]->kind == Node::Kind::Scatter)
    return point.scatter(*stores[0], values[0]);
  for (auto [store, value] : llvm::zip_equal(stores, values))
    point.write(*store, value);
}

static void emitLoops(Evaluator point, const Schedule &schedule, ArrayRef<Range> ranges,
                      size_t depth) {
  if (depth == ranges.size())
    return emitStores(point);
  const LoopId loop = schedule.loops[depth];
  for (const Segment &segment :
       cover(ranges[depth], point.graph.extent(loop), schedule.widthsAt(depth)))
    point.b.forEach(segment, [&](Int index) {
      emitLoops(point.at(loop, index, segment.width), schedule, ranges, depth + 1);
    });
}

void emitLoopNest(const Evaluator &outside) {
  const KernelGraph &graph = outside.graph;
  const Node &store = *graph.stores().front();
  // Windows that may overlap keep their order, so only the innermost loop can take the lanes.
  auto scatter = dyn_cast_if_present<ordered::ScatterOp>(store.op);
  const bool keepsOrder = scatter && !scatter.getUnique() && scatter.getStartRank() > 0;
  Schedule schedule = outside.costs.schedule(
      keepsOrder ? graph.loops().take_back(1) : graph.loops(), graph.stores(), /*reduces=*/false);
  if (keepsOrder)
    schedule.loops = llvm::to_vector(graph.loops());

  // Outer loops are cut first, so that a task's memory is contiguous where it can be.
  const Int work = outside.costs.work(
      llvm::to_vector(llvm::concat<const LoopId>(graph.loops(), store.loops)), graph.stores());
  Int wanted = keepsOrder ? 1 : CostModel::taskCount(work, kMostTasks);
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
