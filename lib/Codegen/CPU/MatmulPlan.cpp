// Divides a matmul among as many threads as there turn out to be.
#include "Codegen/CPU/MatmulPlan.h"

#include "Codegen/CPU/ThreadCount.h"
#include "Core/Abi.h"

using namespace mlir;

namespace tnp::codegen {

/// About 4 us of multiply-adds: the least that is worth another thread.
constexpr int64_t kProductsPerThread = int64_t{160} << 10;
/// Small matrices of a long batch share a task, each thread taking about this many tasks.
constexpr int64_t kTasksPerThread = 8;

LogicalResult MatmulPlan::verify(const KernelGraph &graph, kernel::CpuMatmulAttr schedule) {
  const Node &contraction = *graph.contraction();
  if (graph.stores().back()->element() != contraction.element())
    return contraction.op->emitOpError("must have the element type of the kernel's last result");
  const int64_t bytes = contraction.bytes(), lanes = schedule.getVectorBytes() / bytes;
  const ArrayRef<int64_t> tile = schedule.getTile(), block = schedule.getBlock();
  if (tile[1] % lanes != 0)
    return graph.kernel.emitOpError("needs a tile that is whole vectors wide");
  // The panel, the strip and the block, each with its padding.
  const int64_t packed = (tile[0] + block[1]) * (block[0] + lanes) + tile[0] * block[1];
  if (packed * bytes + 2 * abi::kAlignment > abi::kPackedOffset)
    return graph.kernel.emitOpError("needs a block that fits a thread's workspace");
  return success();
}

MatmulPlan::MatmulPlan(ImplicitLocOpBuilder &b, KernelGraph &graph, kernel::CpuMatmulAttr schedule)
    : MatmulLoops(graph), store(*graph.stores().back()), element(store.element()),
      lanes(schedule.getVectorBytes() / store.bytes()), tileRows(schedule.getTile()[0]),
      tileColumns(schedule.getTile()[1]), blockK(schedule.getBlock()[0]),
      blockColumns(schedule.getBlock()[1]) {
  const Int rows = graph.maxTripCount(m), columns = graph.maxTripCount(n);
  Int products = rows * columns;
  for (LoopId loop : llvm::concat<const LoopId>(batchLoops, contraction.loops))
    products = products * graph.maxTripCount(loop);
  for (LoopId loop : batchLoops)
    units = units * unitGrid.emplace_back(graph.span(loop).range.length());

  // Threads that share a matrix each pack the operand that is not cut, so cut the longer side.
  const Int threads =
      threadsUpTo(b, clamp(products / kProductsPerThread, 1, schedule.getMaxThreads()));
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
