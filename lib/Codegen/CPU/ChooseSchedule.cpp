// Schedules loop nests by the cost model, and matmuls by the sizes of the registers and the cache.
#include "Codegen/CPU/ChooseSchedule.h"

#include "Codegen/CPU/CostModel.h"
#include "Codegen/CPU/Schedule.h"
#include "Codegen/Kernels/MatmulLoops.h"

using namespace mlir;

namespace tnp::codegen {

/// About 5 us of vector code. Handing a task to another core costs 1 or 2.
constexpr int64_t kWorkPerTask = int64_t{128} << 10;
/// A window of this much work is worth the branch by which each thread finds its own.
constexpr int64_t kMinSplitWindowWork = 256;
/// Summing a row of up to this many terms takes less time than the means of summing long ones well.
constexpr int64_t kShortRow = 31;
/// Beyond these a kernel's own time hides that of calling it, and of cutting it into tasks.
constexpr int64_t kInlinedRow = 1024, kMaxInlinedInstructions = 64;

/// It decides the order of the sums, so it is the same on every machine. A panel this deep takes
/// a small part of L1, and the result is passed over only once for this many steps.
constexpr int64_t kBlockK = 256;
/// Keeps the packed block within the workspace, and a row of tiles within L1.
constexpr int64_t kMaxBlockN = 256;
/// Enough independent sums for two FMA units of latency 4, with a margin.
constexpr int64_t kMaxTileM = 12;
/// Counting iterations takes slots that a core's other thread may want. Shallow matmuls compile
/// sooner without.
constexpr int64_t kUnrolledK = 4;

/// A stage of a sweep has one thread, which is that of its tile.
static int64_t maxThreadsOf(const KernelGraph &graph, CpuTarget target) {
  return graph.isStage() ? 1 : target.threads;
}

/// After Goto and van de Geijn: a tile of the result in registers, a panel of the left operand in
/// L1, and a block of the right operand in L2.
static Attribute chooseBlocking(KernelGraph &graph, CpuTarget target) {
  const MatmulLoops loops(graph);
  const auto capped = [&](LoopId loop, int64_t limit) {
    return std::min(graph.span(loop).longest.value_or(limit), limit);
  };
  const int64_t bytes = loops.contraction.bytes(), lanes = target.vectorBytes / bytes;
  // Beside the sums, the registers hold a row of the right operand and one broadcast element.
  const int64_t registers = target.vectorRegisters();
  const int64_t vectors = llvm::divideCeilSigned(capped(loops.n, registers / 8 * lanes), lanes);
  const int64_t tileM = capped(loops.m, std::min((registers - vectors - 1) / vectors, kMaxTileM)),
                tileN = vectors * lanes;
  // Half of the cache is left to the left operand and the result, which stream through it.
  const int64_t room = target.cacheBytes / 2, blockK = capped(loops.k, kBlockK);
  const int64_t blockN =
      std::max<int64_t>(std::min(room / (blockK * bytes), kMaxBlockN) / tileN, 1) * tileN;
  // The panel keeps the orientation in which the left operand is cheaper to read.
  const bool packsAlongK =
      loops.lhs.node->address.strideAlong(loops.k).is(1) ||
      CostModel(graph, target).schedule({loops.m, loops.k}, loops.lhs.node, false).vectorLoop !=
          loops.m;
  Builder b(graph.kernel);
  return b.getAttr<kernel::CpuMatmulAttr>(
      target.vectorBytes, b.getDenseI64ArrayAttr({tileM, tileN}),
      b.getDenseI64ArrayAttr({blockK, blockN}), blockK < kBlockK / 2 ? 1 : kUnrolledK, room,
      packsAlongK, maxThreadsOf(graph, target));
}

/// Empty unless all of `tile` is known.
static SmallVector<int64_t> knownSizesOf(ArrayRef<Int> tile) {
  if (!llvm::all_of(tile, [](Int size) { return size.known(); }))
    return {};
  return llvm::map_to_vector(tile, [](Int size) { return size.known().value_or(0); });
}

/// Terms that are gathered lane by lane gain little from vectors. So what is left of a row of
/// computed length, which may be all of it, goes through one scalar loop and not through two.
static NestSchedule scheduleTerms(const KernelGraph &graph, const CostModel &costs,
                                  const Node &reduction) {
  NestSchedule terms = costs.schedule(reduction.loops, operandsOf(reduction), /*reduces=*/true);
  const std::optional<LoopId> row = terms.vectorLoop;
  if (row && core::isComputed(graph.counters(*row).end) &&
      llvm::any_of(reachable(operandsOf(reduction), /*deep=*/false),
                   [&](const Node *node) { return node->buffer && !node->isEvenAlong(*row); }))
    terms.widths.back() = terms.widths.front();
  return terms;
}

static kernel::CpuAttr chooseNests(const KernelGraph &graph, CpuTarget target, int64_t taskWork,
                                   int64_t shortLength = 0, kernel::CpuAttr shortRows = nullptr) {
  MLIRContext *context = graph.kernel.getContext();
  const CostModel costs(graph, target);

  NestSchedule results;
  SmallVector<int64_t> tile;
  bool splitsTarget = false;
  if (const Node *scatter = graph.orderedScatter()) {
    // The updates keep their order, which leaves only the last loop to vectorize.
    results = costs.schedule(graph.loops().take_back(1), scatter, /*reduces=*/false);
    results.loops.assign(graph.loops());
    const std::optional<SplitScatter> split = SplitScatter::of(graph);
    splitsTarget =
        split && graph.work(split->windowLoops, scatter).estimate() > kMinSplitWindowWork;
  } else {
    results = costs.schedule(graph.loops(), graph.stores(), /*reduces=*/false);
    if (taskWork > 0)
      tile = knownSizesOf(tileFor(graph, results, taskWork));
  }
  const auto reductions =
      llvm::map_to_vector(graph.reductions(), [&](const Node *node) -> Attribute {
        return scheduleTerms(graph, costs, *node).toAttribute(context, node->loops);
      });
  return kernel::CpuAttr::get(context, target.vectorBytes, taskWork,
                              splitsTarget ? target.threads : kernel::kAnyThreads,
                              results.toAttribute(context, graph.loops(), tile),
                              reductions.empty() ? nullptr : ArrayAttr::get(context, reductions),
                              splitsTarget, shortLength, shortRows);
}

/// Whether rows of `kInlinedRow` are likely, and leave so little work that a call would show.
static bool isWorthInlining(KernelGraph &graph, LoopId row) {
  const Int extent = graph.extent(row);
  // A computed extent, such as that of a sparse matrix's row, may be anywhere in its range.
  if (!core::isComputed(graph.counters(row).end) && extent.estimate() > kInlinedRow)
    return false;
  int64_t instructions = 0;
  for (const Node &node : graph.nodes())
    instructions += instructionsOf(node);
  graph.assumeLongest(row, kInlinedRow);
  const bool isOneTask = countTasks(graph.work(), kWorkPerTask, 2).is(1);
  graph.assumeLongest(row, std::nullopt);
  return isOneTask && instructions <= kMaxInlinedInstructions;
}

Attribute chooseCpuSchedule(KernelGraph &graph, CpuTarget target, bool isInLoop) {
  if (graph.contraction())
    return chooseBlocking(graph, target);
  const int64_t taskWork = graph.isStage() ? 0 : kWorkPerTask;
  const kernel::CpuAttr general = chooseNests(graph, target, taskWork);
  const std::optional<LoopId> row = rowLoopOf(graph);
  if (!row)
    return general;
  const auto withShortRows = [&](int64_t length, int64_t shortTaskWork) {
    if (graph.extent(*row).isAtMost(length))
      return general;
    graph.assumeLongest(*row, length);
    const kernel::CpuAttr shortRows = chooseNests(graph, target, shortTaskWork);
    graph.assumeLongest(*row, std::nullopt);
    return chooseNests(graph, target, taskWork, length, shortRows);
  };
  if (isInLoop && !graph.isStage() && isWorthInlining(graph, *row))
    return withShortRows(kInlinedRow, /*shortTaskWork=*/0);
  // A reduction that takes the lanes row by row may do better across short rows.
  const bool reducesEachRow = !graph.loops().empty() && !general.getResults().getVector() &&
                              llvm::any_of(graph.reductions(), [&](const Node *node) {
                                return node->loops.size() == 1 && node->loops[0] == *row;
                              });
  return reducesEachRow ? withShortRows(kShortRow, taskWork) : general;
}

Attribute scheduleSoleOp(MLIRContext *context, CpuTarget target) {
  return kernel::CpuAttr::get(context, target.vectorBytes, /*task_work=*/0, kernel::kAnyThreads,
                              NestSchedule().toAttribute(context, {}), /*reductions=*/nullptr,
                              /*splits_target=*/false, /*short_length=*/0, /*short_rows=*/nullptr);
}

} // namespace tnp::codegen
