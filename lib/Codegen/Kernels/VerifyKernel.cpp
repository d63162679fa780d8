// The form that a kernel must have for its emitters.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/KernelGraph.h"
#include "Codegen/Kernels/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using bufferization::MaterializeInDestinationOp;

namespace tnp::codegen {

static bool isComputed(Value tensor) {
  return tensor.getDefiningOp() && goesIntoKernel(tensor.getDefiningOp());
}

SmallVector<std::pair<Value, unsigned>> resultsOf(func::FuncOp kernel) {
  SmallVector<std::pair<Value, unsigned>> results;
  for (auto store : kernel.getOps<MaterializeInDestinationOp>())
    results.emplace_back(store.getSource(), cast<BlockArgument>(store.getDest()).getArgNumber());
  for (OpOperand &result : kernel.front().getTerminator()->getOpOperands())
    results.emplace_back(result.get(), kernel.getNumArguments() + result.getOperandNumber());
  return results;
}

bool collectTerms(Value index, SmallVectorImpl<Value> &terms) {
  if (isa<BlockArgument>(index) || matchPattern(index, m_Op<linalg::IndexOp>()) ||
      matchPattern(index, m_Constant()) ||
      matchPattern(index, m_Op<arith::MulIOp>(m_Op<linalg::IndexOp>(), m_Constant()))) {
    terms.push_back(index);
    return true;
  }
  Operation *op = index.getDefiningOp();
  return isa<arith::AddIOp, arith::IndexCastOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value part) { return collectTerms(part, terms); });
}

static LogicalResult verifyGather(tensor::ExtractOp op) {
  if (!isArgument(op.getTensor()))
    return op.emitOpError("must read an argument of the kernel");
  SmallVector<Value> terms;
  if (!isa<linalg::GenericOp>(op->getParentOp()) ||
      op->getBlock()->getTerminator()->getOperand(0) != op ||
      !llvm::all_of(op.getIndices(), [&](Value index) { return collectTerms(index, terms); }))
    return op.emitOpError("must give a generic's result, from sums of its operands and indices");
  return success();
}

static LogicalResult verifyProduct(linalg::ContractOp op) {
  const TypedAttr start = fillOf(op.getOutputs()[0]);
  if (!start || !(matchPattern(start, m_AnyZeroFloat()) || matchPattern(start, m_Zero())))
    return op.emitOpError("must start from zero");
  const Type operand = getElementTypeOrSelf(op->getOperand(0)), sum = start.getType();
  if (getElementTypeOrSelf(op->getOperand(1)) != operand ||
      (operand != sum && !(isa<Float16Type, BFloat16Type>(operand) && sum.isF32())))
    return op.emitOpError("must multiply its result's type, or one 16-bit float into float32");
  if (llvm::any_of(*op->getBlock(), [&](Operation &other) {
        return &other != op &&
               (isa<linalg::ContractOp, tensor::InsertSliceOp>(other) ||
                (goesIntoKernel(&other) && !isFusible(&other)) || reducesInLoop(&other));
      }))
    return op.emitOpError("must have only elementwise ops beside it");
  return success();
}

static LogicalResult verifyOp(Operation *op, ArrayRef<std::pair<Value, unsigned>> results) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return verifyGather(extract);
  if (!goesIntoKernel(op))
    return success();
  if (isFusible(op) && failed(verifyFusible(op)))
    return failure();
  if (!isFusible(op) &&
      (results.size() != 1 || results[0].first.getDefiningOp() != op || !op->hasOneUse()))
    return op->emitOpError("must give the kernel's only result");
  if (auto product = dyn_cast<linalg::ContractOp>(op); product && failed(verifyProduct(product)))
    return failure();
  // These two never read the elements of their last operand where it is empty.
  const bool mayEndEmpty = isa<linalg::GenericOp, tensor::InsertSliceOp>(op) &&
                           op->getOperands().back().getDefiningOp<tensor::EmptyOp>();
  for (Value tensor : op->getOperands().drop_back(mayEndEmpty ? 1 : 0))
    if (!isArgument(tensor) && !isComputed(tensor))
      return op->emitOpError("must read arguments of the kernel or results of linalg ops");
  return success();
}

LogicalResult verifyOnBuffers(func::FuncOp kernel) {
  if (!kernel.getBody().hasOneBlock() || kernel.getNumResults() > 0 ||
      !llvm::all_of(kernel.getArgumentTypes(), isBufferType))
    return kernel.emitOpError("must be one block, on buffers");
  for (auto store : kernel.getOps<MaterializeInDestinationOp>())
    if (!isa<BlockArgument>(store.getDest()))
      return store.emitOpError("must write to an argument of the kernel");
  return success();
}

LogicalResult verifyKernel(func::FuncOp kernel) {

  const auto results = resultsOf(kernel);
  const auto shapes = llvm::map_to_vector(results, [](const auto &result) {
    return cast<ShapedType>(result.first.getType()).getShape();
  });
  if (shapes.empty() || !llvm::all_equal(shapes))
    return kernel.emitOpError("must store results of one shape");
  for (Value result : llvm::make_first_range(results))
    if (!isArgument(result) && !isComputed(result))
      return kernel.emitOpError("must store its arguments or results of linalg ops");
  return failure(kernel.walk([&](Operation *op) { return WalkResult(verifyOp(op, results)); })
                     .wasInterrupted());
}

} // namespace tnp::codegen
