// What belongs in a kernel, what shares memory, and how a kernel's boundary goes onto buffers.
#include "Codegen/Kernels/Kernel.h"

#include "Ordered/Ordered.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {

func::FuncOp createKernel(SymbolTable &symbols, Location location, const Twine &name) {
  OpBuilder b(location.getContext());
  auto kernel = func::FuncOp::create(b, location, name.str(), b.getFunctionType({}, {}));
  kernel.setPrivate();
  kernel->setAttr(kKernelAttribute, b.getUnitAttr());
  symbols.insert(kernel);
  return kernel;
}

Operation *soleOpOf(func::FuncOp kernel) {
  for (Operation &op : kernel.getOps())
    if (isa<ordered::SortOp, ordered::FourierPassOp>(op))
      return &op;
  return nullptr;
}

bool goesIntoKernel(Operation *op) {
  return isa<linalg::LinalgOp, tensor::InsertSliceOp, ordered::ScatterOp, ordered::CumulativeOp>(
      op);
}

bool staysInHost(Operation *op) {
  if (isa_and_present<arith::ArithDialect>(op->getDialect()))
    return llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
  if (isa<scf::ForOp, scf::WhileOp, scf::IfOp>(op))
    return llvm::all_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
  if (auto condition = dyn_cast<scf::ConditionOp>(op))
    return llvm::equal(condition.getArgs(), op->getBlock()->getArguments());
  if (auto pack = dyn_cast<tensor::FromElementsOp>(op))
    return pack.getType().getRank() == 0;
  if (auto sort = dyn_cast<ordered::SortOp>(op))
    return sort.getType().hasStaticShape();
  return isa<tensor::EmptyOp, tensor::CollapseShapeOp, tensor::ExtractOp, scf::YieldOp,
             ordered::FourierPassOp, rt::CallOp, rt::RaiseOp>(op);
}

LogicalResult verifyOnTensors(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitOpError("must have a body of one block");
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes()))
    if (auto tensor = dyn_cast<RankedTensorType>(type);
        !tensor || !tensor.hasStaticShape() || !tensor.getElementType().isIntOrFloat())
      return function.emitOpError("must take and return tensors of static shape, not ") << type;
  return success();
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
