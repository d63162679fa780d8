// Follows tensors back through reshapes, and measures them.
#include "Codegen/Kernels/Tensors.h"

#include "Codegen/Kernels/Int.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Types.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {

/// An estimate of a size is no larger than this, so that a few of them can be added.
constexpr double kMaxEstimate = 0x1p60;

bool isReshape(Operation *op) {
  return isa_and_present<tensor::CollapseShapeOp, kernel::ReshapeOp>(op);
}

Value ownerOf(Value tensor) {
  while (isReshape(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

Shape extentsOf(Type type) { return isa<ShapedType>(type) ? nd::shapeOf(type) : Shape(); }

Extent byteCountOf(Type type) {
  return extentsOf(type).product() * (getElementTypeOrSelf(type).getIntOrFloatBitWidth() / 8);
}

SmallVector<int64_t> estimatedShapeOf(const Shape &shape) {
  return llvm::map_to_vector(shape.extents(), [](Extent extent) { return sizeOf(Shape(extent)); });
}

SmallVector<int64_t> estimatedShapeOf(Value value) { return estimatedShapeOf(extentsOf(value)); }

int64_t sizeOf(const Shape &shape) {
  if (shape.is_static())
    return core::elementCount(shape);
  double count = 1;
  for (const Extent extent : shape.extents())
    count *= Int(extent).estimate();
  return static_cast<int64_t>(std::min(count, kMaxEstimate));
}

int64_t sizeOf(Value value) {
  const auto shaped = dyn_cast<ShapedType>(value.getType());
  return shaped && shaped.hasStaticShape() ? shaped.getNumElements() : sizeOf(extentsOf(value));
}

double bytesOf(Type type) {
  return static_cast<double>(sizeOf(extentsOf(type))) *
         getElementTypeOrSelf(type).getIntOrFloatBitWidth() / 8;
}

Value createEmpty(ImplicitLocOpBuilder &builder, const Shape &shape, Type element) {
  return tensor::EmptyOp::create(builder, kernel::materializeMixed(builder, shape), element,
                                 nd::tensorType(shape, element).getEncoding());
}

} // namespace tnp::codegen
