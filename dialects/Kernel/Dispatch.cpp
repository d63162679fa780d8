// The form that the body of a dispatch must have, for one loop nest to compute it.
#include "Kernel/Fusible.h"
#include "Kernel/Kernel.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tnp::kernel {

Operation *DispatchOp::getSoleOp() {
  const auto found = llvm::find_if(*getBody(), [](Operation &op) { return fusesWithNothing(&op); });
  return found == getBody()->end() ? nullptr : &*found;
}

bool DispatchOp::givesPartials() {
  return llvm::any_of(getOperation()->getUsers(), llvm::IsaPred<PartialsOp>);
}

/// Whether a kernel can read `tensor`: from memory, or by evaluating it.
static bool isReadable(Value tensor) {
  return isa<BlockArgument>(tensor) || takesFusedOperands(tensor.getDefiningOp());
}

static LogicalResult verifyGather(tensor::ExtractOp op) {
  if (!isa<BlockArgument>(op.getTensor()))
    return op.emitOpError("must read an argument of the kernel");
  SmallVector<Value> terms;
  if (!isa<linalg::GenericOp>(op->getParentOp()) ||
      op->getBlock()->getTerminator()->getOperand(0) != op ||
      !llvm::all_of(op.getIndices(), [&](Value index) { return collectTerms(index, terms); }))
    return op.emitOpError("must give a generic's result, from sums of its operands and indices");
  return success();
}

static LogicalResult verifyContraction(linalg::ContractOp op) {
  const TypedAttr start = fillOf(op.getOutputs()[0]);
  if (!start || !(matchPattern(start, m_AnyZeroFloat()) || matchPattern(start, m_Zero())))
    return op.emitOpError("must start from zero");
  // An eager kernel takes its outputs too, but only for their extents.
  const size_t inputs = op->getParentOfType<DispatchOp>().getInputs().size();
  if (llvm::any_of(op->getBlock()->getArguments().drop_front(inputs), [](Value old) {
        return !llvm::all_of(old.getUsers(), llvm::IsaPred<tensor::DimOp>);
      }))
    return op.emitOpError("must be in a kernel that has no tied operand");
  const Type operand = getElementTypeOrSelf(op->getOperand(0)), sum = start.getType();
  if (getElementTypeOrSelf(op->getOperand(1)) != operand ||
      (operand != sum && !(isa<Float16Type, BFloat16Type>(operand) && sum.isF32())))
    return op.emitOpError("must multiply its result's type, or one 16-bit float into float32");
  // The others run as operands are packed, or as sums leave their tile. Neither has room for
  // another loop or a branch.
  const auto needsControlFlow = [&](Operation &other) {
    return &other != op && takesFusedOperands(&other) &&
           (!isa<linalg::GenericOp, linalg::ReduceOp, tensor::ExtractSliceOp>(other) ||
            reducesInLoop(&other));
  };
  if (llvm::any_of(*op->getBlock(), needsControlFlow))
    return op.emitOpError("must have only elementwise ops beside it");
  return success();
}

/// A scatter or a running combination. Its loops are the kernel's.
static LogicalResult verifyRoot(DispatchOp kernel, Operation *op) {
  if (kernel.getYielded() != op->getResults() || !op->hasOneUse())
    return op->emitOpError("must give the kernel's only result");
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
    if (update.getDpsInits() !=
        ValueRange(kernel.getBody()->getArguments().drop_front(kernel.getInputs().size())))
      return op->emitOpError("must update the kernel's tied operand");
  return success();
}

static LogicalResult verifyMember(DispatchOp kernel, Operation *op) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return verifyGather(extract);
  if (!takesFusedOperands(op))
    return success();
  if (failed(isFusible(op) ? verifyFusible(op) : verifyRoot(kernel, op)))
    return failure();
  if (auto contraction = dyn_cast<linalg::ContractOp>(op);
      contraction && failed(verifyContraction(contraction)))
    return failure();
  // These two never read the elements of their last operand where it is empty.
  const OperandRange tensors = tensorOperandsOf(op);
  const bool mayEndEmpty = isa<linalg::GenericOp, tensor::InsertSliceOp>(op) &&
                           tensors.back().getDefiningOp<tensor::EmptyOp>();
  if (!llvm::all_of(tensors.drop_back(mayEndEmpty ? 1 : 0), isReadable))
    return op->emitOpError("must read arguments of the kernel or results of fusible ops");
  return success();
}

LogicalResult DispatchOp::verifyRegions() {
  if (failed(verifyTiedBoundary(*this, getInputs())))
    return failure();

  if (Operation *op = getSoleOp()) {
    if (getInputs().size() != 1 || op->getOperand(0) != getBody()->getArgument(0) ||
        getYielded() != op->getResults())
      return op->emitOpError("must go from the kernel's only input to its only result");
    return success();
  }
  const auto shapeOf = [](Value tensor) {
    const auto type = cast<RankedTensorType>(tensor.getType());
    return std::pair(type.getShape(), type.getEncoding());
  };
  if (!llvm::all_equal(llvm::map_to_vector(getYielded(), shapeOf)))
    return emitOpError("must yield values of one shape");
  if (!llvm::all_of(getYielded(), isReadable))
    return emitOpError("must yield its arguments or results of fusible ops");
  const auto verify = [&](Operation *op) { return WalkResult(verifyMember(*this, op)); };
  return failure(getBody()->walk(verify).wasInterrupted());
}

} // namespace tnp::kernel
