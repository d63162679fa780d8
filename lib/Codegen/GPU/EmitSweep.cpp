// Emits a sweep: a block for each tile, which runs stage after stage.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/Sweeps/Tiles.h"
#include "Codegen/Sweeps/Tiling.h"
#include "Core/GpuAbi.h"

#include <numeric>

using namespace mlir;

namespace tnp::codegen {

LogicalResult emitBlockSweep(GpuBuilder &b, kernel::SweepOp sweep) {
  if (!sweep.getOps<kernel::PartialsOp>().empty())
    return sweep.emitOpError("cannot give partials on a GPU");
  // Where each tensor would start, were all of it there.
  DenseMap<Value, Value> pointers = pointersOf(b, sweep);
  int64_t sharedBytes = 0;
  for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>())
    for (const Value result : stage.getResults())
      sharedBytes += pointers.contains(result) ? 0 : bytesInTile(sweep, result);
  if (sharedBytes > kMaxSharedBytes)
    return sweep.emitOpError("needs a tile whose intermediates fit a block's shared memory");
  DenseMap<Value, int64_t> alignments;
  // Every tile starts a multiple of this many rows from the first.
  const ArrayRef<int64_t> tile = sweep.getTile();
  const int64_t grain = tile.size() == 1 ? tile[0] : std::gcd(tile.back(), sweep.getRows().back());
  bool hasFailed = false;
  b.forEachBlock(sweep.countTiles(), [&](Int block) {
    const Rows rows = rowsOf(sweep, block);
    // Inside a launch, each stage ends at a barrier.
    for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>()) {
      b.setLoc(stage.getLoc());
      for (const Value result : stage.getResults())
        if (!pointers.contains(result)) {
          const Value shared = b.shared(b.getI8Type(), bytesInTile(sweep, result));
          pointers[result] = b.advance(shared, b.getI8Type(), 0 - bytesBefore(sweep, result, rows));
          alignments[result] = std::gcd(grain * bytesInRow(sweep, result), abi::kGpuAlignment);
        }
      const auto tensors =
          llvm::to_vector(llvm::concat<Value>(stage.getInputs(), stage.getResults()));
      auto buffers = describeBuffers(stage, llvm::map_to_vector(tensors, [&](Value tensor) {
                                       return pointers.lookup(tensor);
                                     }));
      for (auto [buffer, tensor] : llvm::zip_equal(buffers, tensors))
        buffer.alignTo(alignments.lookup_or(tensor, abi::kGpuAlignment));
      KernelGraph graph(stage, buffers, {.rows = rows});
      hasFailed |= failed(emitLaunches(b, graph));
    }
  });
  return failure(hasFailed);
}

} // namespace tnp::codegen
