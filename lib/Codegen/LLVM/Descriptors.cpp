// A descriptor is the allocated and the aligned pointer, the offset, the extents and the strides.
#include "Codegen/LLVM/Descriptors.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {

Value stridedAt(ImplicitLocOpBuilder &b, MemRefType type, Value address, ValueRange words) {
  SmallVector<Type> fields{address.getType(), address.getType(), b.getI64Type()};
  if (type.getRank() > 0)
    fields.append(2, LLVM::LLVMArrayType::get(b.getI64Type(), type.getRank()));
  auto descriptor = MemRefDescriptor::poison(
      b, b.getLoc(), LLVM::LLVMStructType::getLiteral(b.getContext(), fields));
  descriptor.setAllocatedPtr(b, b.getLoc(), address);
  descriptor.setAlignedPtr(b, b.getLoc(), address);
  descriptor.setConstantOffset(b, b.getLoc(), 0);
  for (const unsigned axis : llvm::seq<unsigned>(type.getRank())) {
    descriptor.setSize(b, b.getLoc(), axis, words[axis]);
    descriptor.setStride(b, b.getLoc(), axis, words[type.getRank() + axis]);
  }
  return UnrealizedConversionCastOp::create(b, type, Value(descriptor)).getResult(0);
}

Value rowMajorAt(ImplicitLocOpBuilder &b, MemRefType type, Value address, ValueRange shape) {
  const SmallVector<int64_t> known = type.getStridesAndOffset().first;
  SmallVector<Value> words(shape);
  words.resize(2 * shape.size());
  const MutableArrayRef<Value> strides = MutableArrayRef(words).drop_front(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;)
    strides[axis] = ShapedType::isStatic(known[axis])
                        ? Value(arith::ConstantIntOp::create(b, known[axis], 64))
                        : arith::MulIOp::create(b, strides[axis + 1], shape[axis + 1]);
  return stridedAt(b, type, address, words);
}

} // namespace tnp::codegen
