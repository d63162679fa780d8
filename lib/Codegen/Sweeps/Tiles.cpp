// Turns the number of a tile into ranges of rows, and those into bytes.
#include "Codegen/Sweeps/Tiles.h"

#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Core/Abi.h"

using namespace mlir;

namespace tnp::codegen {

Rows rowsOf(ImplicitLocOpBuilder &b, kernel::SweepOp sweep, Int number) {
  const auto valuesOf = [&](const Shape &shape) {
    return llvm::map_to_vector(shape.extents(), [&](Extent extent) { return Int(b, extent); });
  };
  const SmallVector<Int> tile = valuesOf(sweep.getTile()), extents = valuesOf(sweep.getRows());
  SmallVector<Int> grid;
  for (auto [size, extent] : llvm::zip_equal(tile, extents))
    grid.push_back(ceilDiv(extent, size));
  Rows rows;
  for (auto [size, extent, index] : llvm::zip_equal(tile, extents, delinearize(number, grid)))
    rows.push_back(Span{{0, extent}}.run(size, index));
  return rows;
}

// Halos shift the range by single rows. The last tile also takes the rows that are left over.
Span rowsOf(kernel::TimeSweepOp sweep, Range range) {
  const auto tile = static_cast<int64_t>(sweep.getTile());
  return {range, sweep.getHalo() > 0 ? 1 : tile, 2 * tile};
}

Rows anyRowsOf(kernel::DispatchOp kernel) {
  const Range any{Int::opaque(), Int::opaque()};
  if (auto sweep = dyn_cast<kernel::SweepOp>(kernel->getParentOp()))
    return llvm::map_to_vector<2>(sweep.getTile().extents(),
                                  [&](Extent size) { return Span{any}.run(Int(size), 0); });
  if (auto sweep = dyn_cast<kernel::TimeSweepOp>(kernel->getParentOp());
      sweep && llvm::is_contained(sweep.getTiledStages(), kernel))
    return {rowsOf(sweep, any)};
  return {};
}

// An axis of extent 1 has no loop.
Extent bytesInRow(Value result, size_t depth) {
  Extent bytes = getElementTypeOrSelf(result).getIntOrFloatBitWidth() / 8;
  size_t loops = 0;
  for (const Extent extent : extentsOf(result).extents())
    if (!core::areIdentical(extent, 1) && ++loops > depth)
      bytes *= extent;
  return bytes;
}

Extent bytesInTile(kernel::SweepOp sweep, Value result) {
  return sweep.getTile().product() * bytesInRow(result, sweep.getTile().size());
}

Int bytesBefore(ImplicitLocOpBuilder &b, kernel::SweepOp sweep, Value result, ArrayRef<Span> rows) {
  Int first = 0;
  for (auto [span, extent] : llvm::zip_equal(rows, sweep.getRows().extents()))
    first = first * Int(b, extent) + span.range.begin;
  return first * Int(b, bytesInRow(result, rows.size()));
}

Intermediates::Intermediates(kernel::SweepOp sweep) {
  const auto aligned = [](Extent bytes) {
    return core::ceilDiv(bytes, abi::kAlignment) * abi::kAlignment;
  };
  for (kernel::DispatchOp stage : sweep.getOps<kernel::DispatchOp>())
    for (const Value result : stage.getResults())
      if (!stage.givesPartials() && !llvm::is_contained(sweep.getYielded(), result)) {
        offsets[result] = end;
        end.inWorkspace += aligned(bytesInTile(sweep, result));
        end.inSpill += aligned(byteCountOf(result.getType()));
      }
}

bool Intermediates::surelyFitWorkspace() const {
  return Int(end.inWorkspace).isAtMost(abi::kScratchBytes);
}

Extent Intermediates::spillBytes() const {
  return core::ifNegative(abi::kScratchBytes - end.inWorkspace, end.inSpill, 0);
}

DenseMap<Value, Value> pointersOf(ImplicitLocOpBuilder &b, kernel::SweepOp sweep) {
  DenseMap<Value, Value> pointers;
  const auto buffers = llvm::to_vector(llvm::concat<Value>(sweep.getInputs(), sweep.getOutputs()));
  for (auto [argument, buffer] : llvm::zip_first(sweep.getBody()->getArguments(), buffers))
    pointers[argument] = pointerOf(b, buffer);
  for (auto [result, buffer] : llvm::zip_equal(sweep.getYielded(), sweep.getOutputs()))
    pointers[result] = pointerOf(b, buffer);
  return pointers;
}

} // namespace tnp::codegen
