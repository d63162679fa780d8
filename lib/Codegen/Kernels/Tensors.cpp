// Follows tensors back through reshapes, and measures them.
#include "Codegen/Kernels/Tensors.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {

Value ownerOf(Value tensor) {
  while (auto collapse = tensor.getDefiningOp<tensor::CollapseShapeOp>())
    tensor = collapse.getSrc();
  return tensor;
}

double bytesOf(Type type) {
  const auto shaped = cast<ShapedType>(type);
  return static_cast<double>(shaped.getNumElements()) * shaped.getElementTypeBitWidth() / 8;
}

} // namespace tnp::codegen
