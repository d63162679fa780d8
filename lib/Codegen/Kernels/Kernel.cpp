// Puts a kernel's boundary on buffers.
#include "Codegen/Kernels/Kernel.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {

LogicalResult verifyOnTensors(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitOpError("must have a body of one block");
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes()))
    if (auto tensor = dyn_cast<RankedTensorType>(type); !tensor || !tensor.hasStaticShape())
      return function.emitOpError("must take and return tensors of static shape, not ") << type;
  return success();
}

Value ownerOf(Value tensor) {
  while (auto collapse = tensor.getDefiningOp<tensor::CollapseShapeOp>())
    tensor = collapse.getSrc();
  return tensor;
}

bool isBufferType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.isStrided() && memref.getStridesAndOffset().second == 0;
}

MemRefType bufferType(Type tensor, MemRefLayoutAttrInterface layout) {
  auto shaped = cast<ShapedType>(tensor);
  return MemRefType::get(shaped.getShape(), shaped.getElementType(), layout);
}

void passBuffers(func::FuncOp kernel) {
  Block &body = kernel.front();
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
  for (BlockArgument argument : body.getArguments()) {
    const Type type = argument.getType();
    argument.setType(bufferType(type, kernel.getArgAttrOfType<StridedLayoutAttr>(
                                          argument.getArgNumber(), kStridesAttribute)));
    auto tensor = bufferization::ToTensorOp::create(b, type, argument, /*restrict=*/true);
    argument.replaceAllUsesExcept(tensor, tensor);
  }

  Operation *terminator = body.getTerminator();
  b.setInsertionPoint(terminator);
  for (auto [position, result] : llvm::enumerate(terminator->getOperands())) {
    auto layout = kernel.getResultAttrOfType<StridedLayoutAttr>(position, kStridesAttribute);
    const Value buffer = body.addArgument(bufferType(result.getType(), layout), kernel.getLoc());
    bufferization::MaterializeInDestinationOp::create(b, result, buffer).setWritable(true);
  }
  terminator->setOperands({});
  kernel.removeArgAttrsAttr();
  kernel.removeResAttrsAttr();
  kernel.setFunctionType(b.getFunctionType(body.getArgumentTypes(), {}));
}

} // namespace tnp::codegen
