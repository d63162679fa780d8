// Emits a sweep: a block for each tile, which runs stage after stage.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Sweeps/Run.h"
#include "Core/GpuAbi.h"

#include <numeric>

using namespace mlir;

namespace tnp::codegen {

LogicalResult emitBlockSweep(GpuBuilder &b, func::FuncOp kernel, SymbolTable &symbols) {
  const std::optional<Run> found = Run::of(kernel, symbols, chooseBlockTile);
  if (!found)
    return failure();
  const Run &run = *found;
  // Where each tensor would start, were all of it there.
  DenseMap<Value, Value> pointers = pointersOf(b, kernel);
  DenseMap<Value, int64_t> alignments;
  b.forEachBlock(run.countTiles(), [&](Int block) {
    const SmallVector<Span, 2> rows = run.rowsOf(block);
    // Every tile starts a multiple of this many rows from the first.
    const int64_t grain = rows.size() == 1
                              ? run.tile[0]
                              : std::gcd(run.tile.back(), run.stages[0]->rows[rows.size() - 1]);
    for (const auto &stage : run.stages) {
      for (const Value result : stage->call.getResults())
        if (!pointers.contains(result)) {
          const Value tile = b.shared(b.getI8Type(), run.bytesInTile(result));
          pointers[result] = b.advance(tile, b.getI8Type(), 0 - run.bytesBefore(result, rows));
          alignments[result] = std::gcd(grain * run.bytesInRow(result), abi::kGpuAlignment);
        }
      const auto tensors =
          llvm::to_vector(llvm::concat<Value>(stage->call.getOperands(), stage->call.getResults()));
      auto buffers = denseBuffersOf(stage->kernel, llvm::map_to_vector(tensors, [&](Value tensor) {
                                      return pointers.lookup(tensor);
                                    }));
      for (auto [buffer, tensor] : llvm::zip_equal(buffers, tensors))
        buffer.alignTo(alignments.lookup_or(tensor, abi::kGpuAlignment));
      emitLaunches(b, KernelGraph(stage->kernel, buffers, {.rows = rows}));
    }
  });
  return success();
}

} // namespace tnp::codegen
