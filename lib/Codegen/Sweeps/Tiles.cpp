// Turns the number of a tile into ranges of rows, and those into bytes.
#include "Codegen/Sweeps/Tiles.h"

#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"

using namespace mlir;

namespace tnp::codegen {

Rows rowsOf(kernel::SweepOp sweep, Int number) {
  SmallVector<Int> grid;
  for (auto [size, extent] : llvm::zip_equal(sweep.getTile(), sweep.getRows()))
    grid.push_back(ceilDiv(extent, size));
  Rows rows;
  for (auto [size, extent, index] :
       llvm::zip_equal(sweep.getTile(), sweep.getRows(), delinearize(number, grid)))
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
  if (auto sweep = dyn_cast<kernel::SweepOp>(kernel->getParentOp())) {
    Rows rows = rowsOf(sweep, 0);
    for (Span &span : rows)
      span.range = any;
    return rows;
  }
  if (auto sweep = dyn_cast<kernel::TimeSweepOp>(kernel->getParentOp());
      sweep && llvm::is_contained(sweep.getTiledStages(), kernel))
    return {rowsOf(sweep, any)};
  return {};
}

int64_t bytesInRow(kernel::SweepOp sweep, Value result) {
  return static_cast<int64_t>(bytesOf(result.getType())) / llvm::product_of(sweep.getRows());
}

Int bytesBefore(kernel::SweepOp sweep, Value result, ArrayRef<Span> rows) {
  Int first = 0;
  for (auto [span, extent] : llvm::zip_equal(rows, sweep.getRows()))
    first = first * extent + span.range.begin;
  return first * bytesInRow(sweep, result);
}

DenseMap<Value, Value> pointersOf(ImplicitLocOpBuilder &b, kernel::SweepOp sweep) {
  DenseMap<Value, Value> pointers;
  for (auto [argument, buffer] :
       llvm::zip_first(sweep.getBody()->getArguments(), sweep.getOperands()))
    pointers[argument] = pointerOf(b, buffer);
  for (auto [result, buffer] : llvm::zip_equal(sweep.getYielded(), sweep.getOutputs()))
    pointers[result] = pointerOf(b, buffer);
  return pointers;
}

} // namespace tnp::codegen
