// Chooses a sort, and has it work on the keys of a kernel's elements.
#include "Codegen/GPU/Sort.h"

#include "Codegen/Loops/SortOrder.h"
#include "Core/Assert.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;

namespace tnp::codegen {

void sortRows(GpuBuilder &b, const RowSort &sort) {
  TNP_ASSERT(!b.isInLaunch(), "a sort has launches of its own");
  b.branchIfBelow(kMaxBitonicLength, sort.length, [&](bool isLong) {
    if (isLong)
      emitRadixSort(b, sort);
    else
      emitBitonicSort(b, sort);
  });
}

void emitSort(GpuBuilder &b, ordered::SortOp op, const Buffer &input, const Buffer &output) {
  const SortOrder order(op);
  const unsigned width = input.element.getIntOrFloatBitWidth();
  const Type bits = b.getIntegerType(width);
  const auto read = [&](Int index) -> Value {
    return order.keyOf({b, b.loadAt(input.pointer, bits, index)}, op.getPositions());
  };
  const auto write = [&](Int index, Value key, Int position) {
    b.storeAt(op.getPositions() ? position.materialize(b) : order.bitsOf({b, key}), output.pointer,
              index);
  };
  const RowSort sort{.rows = llvm::product_of(ArrayRef(input.extents).drop_back(), Int(1)),
                     .length = input.extents.back(),
                     .key = bits,
                     .keyBytes = width / 8,
                     .withPositions = op.getPositions(),
                     .read = read,
                     .write = write};
  b.ifBelow(0, sort.rows * sort.length, [&] { sortRows(b, sort); });
}

Type indexTypeFor(GpuBuilder &b, Int count) {
  return count.isAtMost(std::numeric_limits<int32_t>::max()) ? b.getI32Type() : b.getI64Type();
}

Value truncated(GpuBuilder &b, Int index, Type type) {
  return convertScalarToDtype(b, b.getLoc(), index.materialize(b), type, /*isUnsignedCast=*/true);
}

Int extended(GpuBuilder &b, Value value) {
  return {b, convertScalarToDtype(b, b.getLoc(), value, b.getI64Type(), /*isUnsignedCast=*/true)};
}

} // namespace tnp::codegen
