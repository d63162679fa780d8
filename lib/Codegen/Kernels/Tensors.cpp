// Follows tensors back through reshapes, and to the arguments of their function.
#include "Codegen/Kernels/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {

Value ownerOf(Value tensor) {
  while (auto collapse = tensor.getDefiningOp<tensor::CollapseShapeOp>())
    tensor = collapse.getSrc();
  return tensor;
}

bool isArgument(Value tensor) {
  auto wrapper = tensor.getDefiningOp<bufferization::ToTensorOp>();
  const auto argument = dyn_cast<BlockArgument>(wrapper ? wrapper.getBuffer() : tensor);
  return argument && isa<func::FuncOp>(argument.getOwner()->getParentOp());
}

double bytesOf(Type type) {
  const auto shaped = cast<ShapedType>(type);
  return static_cast<double>(shaped.getNumElements()) * shaped.getElementTypeBitWidth() / 8;
}

} // namespace tnp::codegen
