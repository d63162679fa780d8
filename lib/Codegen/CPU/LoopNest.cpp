// The loops over a kernel's results, cut into a grid of tasks.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/Traversal.h"

using namespace mlir;

namespace tnp::codegen {

/// Enough to keep every core of a large machine busy until the end.
constexpr int64_t kMostTasks = 256;
/// A window of this much work is worth the branch by which each thread finds its own.
constexpr int64_t kLeastOwnedWork = 256;

static void emitCumulative(const Node &node, const Evaluator &point) {
  LoopBuilder &b = point.b;
  const Value identity =
      arith::ConstantOp::create(b, cast<ordered::CumulativeOp>(node.op).getIdentity());
  const LoopId loop = node.loops.front();
  b.fold({{0, point.graph.extent(loop)}}, {b.widen(identity, point.widthOf(node))},
         [&](Int index, const Values &sofar) {
           Evaluator here = point.at(loop, index);
           const Values next = here.applyBody(node.op, {here.evaluate(node.operands[0]), sofar[0]});
           here.write(node, next[0]);
           return next;
         });
}

void emitStores(Evaluator &point) {
  Nodes stores = point.graph.stores();
  if (stores[0]->kind == Node::Kind::Cumulative)
    return emitCumulative(*stores[0], point);
  // All loads come before any store, since LLVM cannot know that the buffers are distinct.
  const auto values = llvm::map_to_vector(
      stores, [&](const Node *store) { return point.evaluate(store->operands[0]); });
  if (stores[0]->kind == Node::Kind::Scatter)
    return point.scatter(*stores[0], values[0]);
  while (!stores.empty()) {
    const Nodes group =
        stores.take_while([&](const Node *store) { return store->buffer == stores[0]->buffer; });
    point.write(group, ArrayRef(values).take_back(stores.size()).take_front(group.size()));
    stores = stores.drop_front(group.size());
  }
}

/// Windows that may overlap keep their order. Those that are one element thick along an axis can
/// only meet if they start at the same place there, so each thread takes some of those places.
static void emitOrderedScatter(const Evaluator &outside, const Node &scatter) {
  const KernelGraph &graph = outside.graph;
  const CostModel &costs = outside.costs;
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

                        !costs.work(windowLoops, &scatter).isAtMost(kLeastOwnedWork);
  Schedule schedule = costs.schedule(loops.take_back(1), &scatter, /*reduces=*/false);
  schedule.loops.assign(isShared ? windowLoops : loops);
  const auto emitWindows = [&](const Evaluator &point) {
    traverse(point, schedule, graph.spansOf(schedule.loops), &scatter, emitStores);
  };
  if (!isShared)
    return emitWindows(outside);

  const Use start = scatter.starts()[thin - scatter.startAxes.begin()];
  const Schedule starts{llvm::to_vector(loops.drop_back(windowLoops.size()))};
  const Int owners = costs.taskCount(costs.work(loops, &scatter), costs.target.threads);
  const Int places = ceilDiv(scatter.buffer->extents[*thin], owners);
  b.forEachTask(owners, [&](Int owner) {
    traverse(outside, starts, graph.spansOf(starts.loops), start.node, [&](Evaluator &point) {
      b.branch(b.isBelow(Int(b, point.evaluate(start)) - owner * places, places), {},
               [&](bool isOwn) {
                 if (isOwn)
                   emitWindows(point);
                 return Values();
               });
    });
  });
}

void emitLoopNest(const Evaluator &outside) {
  const KernelGraph &graph = outside.graph;
  const Node &store = *graph.stores().front();
  auto scatter = dyn_cast_if_present<ordered::ScatterOp>(store.op);
  if (scatter && !scatter.getUnique() && scatter.getStartRank() > 0)
    return emitOrderedScatter(outside, store);
  Schedule schedule = outside.costs.schedule(graph.loops(), graph.stores(), /*reduces=*/false);
  schedule.mayRepeat = !scatter;

  // Outer loops are cut first, so that a task's memory is contiguous where it can be.
  const Int work = outside.costs.work(
      llvm::to_vector(llvm::concat<const LoopId>(graph.loops(), store.loops)), graph.stores());
  Int wanted = outside.costs.taskCount(work, kMostTasks), tasks = 1;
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
    traverse(outside, schedule, spans, graph.stores(), emitStores);
  });
}

} // namespace tnp::codegen
