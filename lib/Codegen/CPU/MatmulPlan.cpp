// The blocking of a matrix product, after Goto and van de Geijn: a tile of the result in
// registers, a panel of the left operand in L1, and a block of the right operand in L2.
#include "Codegen/CPU/MatmulPlan.h"

#include "Codegen/CPU/ThreadCount.h"

using namespace mlir;

namespace tnp::codegen {

/// It decides the order of the sums, so it is the same on every machine. A panel this deep takes
/// a small part of L1, and the result is passed over only once for this many steps.
constexpr int64_t kBlockDepth = 256;
/// Keeps the packed block within the workspace, and a row of tiles within L1.
constexpr int64_t kMaxBlockColumns = 256;
/// Enough independent sums for two FMA units of latency 4, with a margin.
constexpr int64_t kMaxTileRows = 12;
/// Counting iterations takes slots that a core's other thread may want. Shallow products compile
/// sooner without.
constexpr int64_t kUnrolledSteps = 4;
/// About 4 us of multiply-adds: the least that is worth another thread.
constexpr int64_t kProductsPerThread = int64_t{160} << 10;
/// Small matrices of a long batch share a task, each thread taking about this many tasks.
constexpr int64_t kTasksPerThread = 8;

MatmulPlan::MatmulPlan(ImplicitLocOpBuilder &b, KernelGraph &graph, CpuTarget target)
    : ProductLoops(graph), store(*graph.stores().back()), element(store.buffer->element) {
  sizeTiles(graph, target);
  divideWork(b, graph, target);
}

/// The most iterations of `span` if they are known and fewer than `limit`, else `limit`.
static int64_t capped(const Span &span, int64_t limit) {
  return std::min(span.longest.value_or(limit), limit);
}

void MatmulPlan::sizeTiles(const KernelGraph &graph, CpuTarget target) {
  const int64_t bytes = element.getIntOrFloatBitWidth() / 8;
  lanes = target.vectorBytes / bytes;
  // Beside the sums, the registers hold a row of the right operand and one broadcast element.
  const int64_t registers = target.vectorRegisters();
  const int64_t vectors =
      llvm::divideCeilSigned(capped(graph.span(n), registers / 8 * lanes), lanes);
  tileColumns = vectors * lanes;
  tileRows = capped(graph.span(m), std::min((registers - vectors - 1) / vectors, kMaxTileRows));

  // Half of the cache is left to the left operand and the result, which stream through it.
  blockDepth = capped(graph.span(k), kBlockDepth);
  unrolledSteps = blockDepth < kBlockDepth / 2 ? 1 : kUnrolledSteps;
  const int64_t fitting = std::min(target.cacheBytes / 2 / (blockDepth * bytes), kMaxBlockColumns);
  blockColumns = std::max<int64_t>(fitting / tileColumns, 1) * tileColumns;
}

void MatmulPlan::divideWork(ImplicitLocOpBuilder &b, const KernelGraph &graph, CpuTarget target) {
  const Int rows = graph.maxTripCount(m), columns = graph.maxTripCount(n);
  Int products = rows * columns;
  for (LoopId loop : llvm::concat<const LoopId>(batchLoops, contraction.loops))
    products = products * graph.maxTripCount(loop);
  for (LoopId loop : batchLoops)
    units = units * unitGrid.emplace_back(graph.span(loop).range.length());

  // Threads that share a matrix each pack the operand that is not cut, so cut the longer side.
  const Int threads = threadsUpTo(b, clamp(products / kProductsPerThread, 1, target.threads));
  const Int sharing = ceilDiv(threads, units), shortSide = min(rows, blockColumns);
  const Int columnParts =
      ifLess(shortSide, columns, roundUp(ceilDiv(columns, blockColumns), sharing), 1);
  const Int rowParts = ifLess(shortSide, columns, 1, sharing);
  unitColumns = roundUp(ceilDiv(columns, columnParts), tileColumns);
  unitRows = roundUp(ceilDiv(rows, rowParts), tileRows);
  units = units * unitGrid.emplace_back(ceilDiv(graph.span(n).range.length(), unitColumns));
  units = units * unitGrid.emplace_back(ceilDiv(graph.span(m).range.length(), unitRows));
  tasks = ifLess(1, threads, min(units, threads * kTasksPerThread), 1);
}

} // namespace tnp::codegen
