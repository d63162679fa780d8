// Follows tensors back through reshapes, and measures them.
#include "Codegen/Kernels/Tensors.h"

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

SmallVector<int64_t> estimatedShapeOf(Value value) {
  return llvm::to_vector(core::estimateOf(extentsOf(value)));
}

static double estimatedCountOf(Type type) {
  double count = 1;
  for (const int64_t extent : core::estimateOf(extentsOf(type)))
    count *= static_cast<double>(extent);
  return std::min(count, kMaxEstimate);
}

int64_t sizeOf(Value value) {
  if (const auto shaped = dyn_cast<ShapedType>(value.getType()); shaped && shaped.hasStaticShape())
    return shaped.getNumElements();
  return static_cast<int64_t>(estimatedCountOf(value.getType()));
}

double bytesOf(Type type) {
  return estimatedCountOf(type) * getElementTypeOrSelf(type).getIntOrFloatBitWidth() / 8;
}

Value createEmpty(ImplicitLocOpBuilder &builder, const Shape &shape, Type element) {
  return tensor::EmptyOp::create(builder, kernel::materializeMixed(builder, shape), element,
                                 nd::tensorType(shape, element).getEncoding());
}

} // namespace tnp::codegen
