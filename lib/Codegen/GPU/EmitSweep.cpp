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
  Extent sharedBytes = 0;
  for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>())
    for (const Value result : stage.getResults())
      sharedBytes += pointers.contains(result) ? 0 : bytesInTile(sweep, result);
  if (!Int(sharedBytes).isAtMost(kMaxSharedBytes))
    return sweep.emitOpError("needs a tile whose intermediates fit a block's shared memory");
  DenseMap<Value, int64_t> alignments;
  // Every tile starts a multiple of this many rows from the first.
  const size_t depth = sweep.getTile().size();
  const int64_t grain = std::gcd(Int(sweep.getTile().product()).divisor(),
                                 depth == 1 ? 0 : Int(sweep.getRows().extent(depth - 1)).divisor());
  bool hasFailed = false;
  b.forEachBlock(Int(b, sweep.countTiles()), [&](Int block) {
    const Rows rows = rowsOf(b, sweep, block);
    // Inside a launch, each stage ends at a barrier.
    for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>()) {
      b.setLoc(stage.getLoc());
      for (const Value result : stage.getResults())
        if (!pointers.contains(result)) {
          const Value shared =
              b.shared(b.getI8Type(), core::rangeOf(bytesInTile(sweep, result)).highest);
          pointers[result] =
              b.advance(shared, b.getI8Type(), 0 - bytesBefore(b, sweep, result, rows));
          alignments[result] =
              std::gcd(grain * Int(bytesInRow(result, depth)).divisor(), abi::kGpuAlignment);
        }
      const auto tensors =
          llvm::to_vector(llvm::concat<Value>(stage.getInputs(), stage.getResults()));
      auto buffers = describeBuffers(b, stage, llvm::map_to_vector(tensors, [&](Value tensor) {
                                       return pointers.lookup(tensor);
                                     }));
      for (auto [buffer, tensor] : llvm::zip_equal(buffers, tensors))
        buffer.alignTo(alignments.lookup_or(tensor, abi::kGpuAlignment));
      KernelGraph graph(stage, buffers, {.rows = rows, .builder = &b});
      hasFailed |= failed(emitLaunches(b, graph));
    }
  });
  return failure(hasFailed);
}

} // namespace tnp::codegen
