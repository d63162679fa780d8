// Follows tensors back through reshapes, updates, loops and branches.
#include "Codegen/Kernels/Tensors.h"

#include "Codegen/Kernels/Kernel.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {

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

} // namespace tnp::codegen
