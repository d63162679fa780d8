// Derives tasks from a schedule, and checks that one which was written by hand is legal.
#include "Codegen/CPU/Schedule.h"

#include "Codegen/CPU/MatmulPlan.h"
#include "Codegen/CPU/Packing.h"

using namespace mlir;

namespace tnp::codegen {

/// Enough to keep every core of a large machine busy until the end.
constexpr int64_t kMaxTasks = 256;

std::optional<LoopId> rowLoopOf(const KernelGraph &graph) {
  const auto isRunTime = [&](LoopId loop) {
    return !graph.extent(loop).known() && graph.span(loop).grain == 0;
  };
  std::optional<LoopId> row;
  for (const Node &node : graph.nodes())
    for (const LoopId loop : llvm::make_filter_range(node.loops, isRunTime)) {
      if (row && !surelyEqual(graph.extent(*row), graph.extent(loop)))
        return std::nullopt;
      row = loop;
    }
  const SmallVector<LoopId> outer = llvm::filter_to_vector(graph.loops(), isRunTime);
  return row || outer.empty() ? row : outer.back();
}

Int countTasks(Int work, int64_t taskWork, Int limit) {
  return taskWork == 0 || work.isAtMost(2 * taskWork - 1) ? 1 : clamp(work / taskWork, 1, limit);
}

int64_t grainOf(const NestSchedule &results, size_t depth) {
  return results.transposes && depth + 2 == results.loops.size()
             ? kTransposedTile
             : results.widthsOf(results.loops[depth]).front();
}

// Outer loops are cut first, so that a task's memory is contiguous where it can be.
SmallVector<Int> tileFor(const KernelGraph &graph, const NestSchedule &results, int64_t taskWork) {
  Int wanted = countTasks(graph.work(), taskWork, kMaxTasks);
  SmallVector<Int> tile;
  for (auto [depth, loop] : llvm::enumerate(results.loops)) {
    // Inner loops that never hold two tasks' work stay whole, and so keep their static extents.
    const auto inner = llvm::to_vector(llvm::concat<const LoopId>(
        ArrayRef(results.loops).drop_front(depth), graph.stores()[0]->loops));
    if (!wanted.known() && graph.work(inner, graph.stores()).isAtMost(2 * taskWork - 1))
      wanted = 1;
    const Int extent = graph.extent(loop);
    const int64_t grain = grainOf(results, depth);
    if (wanted.is(1) && !extent.bound()) {
      tile.push_back(extent);
      continue;
    }
    const bool isWhole = wanted.is(1) || extent.isAtMost(grain);
    tile.push_back(
        roundUp(isWhole ? extent.bound().value_or(grain) : ceilDiv(extent, wanted), grain));
    if (!wanted.is(1))
      wanted = max(wanted / countTiles(extent, tile.back()), 1);
  }
  return tile;
}

std::optional<SplitScatter> SplitScatter::of(const KernelGraph &graph) {
  const Node *scatter = graph.orderedScatter();
  // With strides of any kind, windows that start at different places might meet too.
  if (!scatter || !scatter->buffer->isDense())
    return std::nullopt;
  const ArrayRef<LoopId> window = graph.loops().drop_while(
      [&](LoopId loop) { return !scatter->variesAlong(loop) || !scatter->isEvenAlong(loop); });
  for (auto [axis, start] : llvm::zip_equal(scatter->startAxes, scatter->starts()))
    if (!window.empty() && scatter->position[axis].steps.empty())
      return SplitScatter{graph.loops().drop_back(window.size()), window, axis, start};
  return std::nullopt;
}

static LogicalResult verifyNests(const KernelGraph &graph, kernel::CpuAttr schedule) {
  kernel::DispatchOp op = graph.kernel;
  if (!fits(schedule.getResults(), graph, graph.loops()) ||
      !fit(schedule.getReductions(), graph, graph.reductions()))
    return op.emitOpError("needs a schedule for ")
           << graph.loops().size() << " loops over its results and " << graph.reductions().size()
           << " reductions, with no slice's edge across the lanes";
  const auto results = NestSchedule::of(schedule.getResults(), graph.loops());
  const DenseI64ArrayAttr tile = schedule.getResults().getTile();
  if (graph.isStage() && (tile || schedule.getTaskWork() > 0))
    return op.emitOpError("runs inside a task already, so it can have no tile and no task_work");
  for (const size_t depth : llvm::seq(tile ? results.loops.size() : 0))
    if (tile[depth] % grainOf(results, depth) != 0)
      return op.emitOpError("needs a tile whose size ")
             << depth << " is a multiple of " << grainOf(results, depth);
  if (graph.orderedScatter() &&
      (tile || results.transposes || results.loops != graph.loops() ||
       (results.vectorLoop && results.vectorLoop != results.loops.back())))
    return op.emitOpError("must apply its updates in their order");
  if (schedule.getSplitsTarget() && !SplitScatter::of(graph))
    return op.emitOpError("has no scatter whose target can be split");
  if (!schedule.getShortRows())
    return success();
  if (!rowLoopOf(graph))
    return op.emitOpError("has no rows of run-time length");
  return verifyNests(graph, schedule.getShortRows());
}

LogicalResult verifyCpuSchedule(KernelGraph &graph) {
  const Attribute schedule = graph.kernel.getScheduleAttr();
  if (auto nests = dyn_cast_if_present<kernel::CpuAttr>(schedule); nests && !graph.contraction())
    return verifyNests(graph, nests);
  if (auto blocking = dyn_cast_if_present<kernel::CpuMatmulAttr>(schedule);
      blocking && graph.contraction())
    return MatmulPlan::verify(graph, blocking);
  return graph.kernel.emitOpError("needs a schedule of the kind #kernel.")
         << (graph.contraction() ? "cpu_matmul" : "cpu");
}

} // namespace tnp::codegen
