// What stands between kernels, and the types at a function's boundary.
#include "Codegen/Kernels/Kernel.h"

#include "Kernel/Fusible.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Programs.h"
#include "NDArray/IR/Types.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {

bool staysBetweenKernels(Operation *op) {
  if (isa_and_present<arith::ArithDialect>(op->getDialect()))
    return llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
  if (isa<scf::ForOp, scf::WhileOp, scf::IfOp>(op))
    return llvm::all_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
  if (auto condition = dyn_cast<scf::ConditionOp>(op))
    return llvm::equal(condition.getArgs(), op->getBlock()->getArguments());
  if (auto pack = dyn_cast<tensor::FromElementsOp>(op))
    return pack.getType().getRank() == 0;
  if (kernel::fusesWithNothing(op))
    return nd::hasExtents(op->getResultTypes()[0]);
  return isa<tensor::EmptyOp, tensor::CollapseShapeOp, tensor::ExtractOp, scf::YieldOp,
             kernel::KernelOpInterface, kernel::BindOp, kernel::ExtentOp, kernel::ReshapeOp,
             rt::CallOp, rt::RaiseOp>(op);
}

SmallVector<kernel::KernelOpInterface> kernelsIn(Operation *root) {
  SmallVector<kernel::KernelOpInterface> kernels;
  root->walk<WalkOrder::PreOrder>([&](kernel::KernelOpInterface op) {
    kernels.push_back(op);
    return WalkResult::skip();
  });
  return kernels;
}

Block &addBody(Operation *kernel, TypeRange arguments) {
  Block &body = kernel->getRegion(0).emplaceBlock();
  for (const Type type : arguments) {
    const auto shaped = cast<ShapedType>(type);
    body.addArgument(isa<TensorType>(type)
                         ? type
                         : RankedTensorType::get(shaped.getShape(), shaped.getElementType()),
                     kernel->getLoc());
  }
  return body;
}

ValueRange arrayArgumentsOf(func::FuncOp function) {
  return function.getArguments().take_until(kernel::symbolOf);
}

LogicalResult verifyOnTensors(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitOpError("must have a body of one block");
  const TypeRange arguments = arrayArgumentsOf(function).getTypes();
  for (const TypeRange types : {arguments, TypeRange(function.getResultTypes())})
    for (const Type type : types)
      if (!nd::hasExtents(type) || !getElementTypeOrSelf(type).isIntOrFloat())
        return function.emitOpError("must take and return tensors that have their extents, not ")
               << type;
  return nd::verifyTies(function);
}

SmallVector<Value> tiedArgumentsOf(func::FuncOp function) {
  SmallVector<Value> arguments(function.getNumResults());
  for (const auto [input, output] : nd::tiesOf(function))
    arguments[output] = function.getArgument(input);
  return arguments;
}

bool isBufferType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.isStrided() && memref.getStridesAndOffset().second == 0;
}

MemRefType bufferType(Type tensor, MemRefLayoutAttrInterface layout) {
  auto shaped = cast<ShapedType>(tensor);
  return MemRefType::get(shaped.getShape(), shaped.getElementType(), layout);
}

} // namespace tnp::codegen
