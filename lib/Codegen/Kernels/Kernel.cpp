// What belongs in a kernel, what shares memory, and how a kernel's boundary goes onto buffers.
#include "Codegen/Kernels/Kernel.h"

#include "Ordered/Ordered.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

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
             ordered::FourierPassOp, ordered::LapackOp, ordered::CollectiveOp, ordered::RaiseOp>(
      op);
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

SmallVector<Value> valuesUsedBy(Operation *op) {
  SmallVector<Value> values = op->getOperands();
  visitUsedValuesDefinedAbove(op->getRegions(),
                              [&](OpOperand *use) { values.push_back(use->get()); });
  return values;
}

Value ownerOf(Value tensor) {
  while (auto collapse = tensor.getDefiningOp<tensor::CollapseShapeOp>())
    tensor = collapse.getSrc();
  return tensor;
}

static Value originIn(Region &branch, unsigned position) {
  Value value = branch.front().getTerminator()->getOperand(position);
  while (value && ownerOf(value).getParentRegion() == &branch)
    value = originOf(cast<OpResult>(ownerOf(value)));
  return value;
}

Value originOf(OpResult result) {
  Operation *op = result.getOwner();
  const unsigned position = result.getResultNumber();
  if (auto scatter = dyn_cast<ordered::ScatterOp>(op))
    return scatter.getTarget();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return loop.getInits()[position];
  if (op->hasAttr(kUpdatedAttribute) && position == 0 && op->getNumOperands() > 0)
    return op->getOperand(0);
  if (isa<scf::IfOp>(op))
    for (Region &branch : op->getRegions())
      if (const Value origin = originIn(branch, position))
        return origin;
  return {};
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
