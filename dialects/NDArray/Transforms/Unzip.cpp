// The original op stays as the linear part, so that what is known to be linear stays valid.
#include "NDArray/Transforms/Unzip.h"

#include "NDArray/Transforms/Cloner.h"

using namespace mlir;

namespace tnp::nd {

/// Whether its result is no smaller than its operand, and costs next to nothing to make from it.
static bool isView(Operation *op) {
  if (auto convert = dyn_cast_if_present<ConvertOp>(op))
    return itemsize(specOf(convert).dtype) >= itemsize(specOf(convert.getInput()).dtype);
  return isa_and_present<BroadcastOp, ReshapeOp, TransposeOp>(op);
}

static bool isCheap(Operation *op) {
  return isa<PrimitiveOp>(op) && !isa<ScatterOp>(op) && !op->hasTrait<NonLocal>();
}

/// The known values of `body` that must be kept from each trip. What follows cheaply from the
/// index and the invariants is computed again, which covers the inputs of a scan.
static SmallVector<Value> residualsOf(Block &body, const ValueSet &linear) {
  ValueSet repeatable{body.getArguments().back()};
  const auto isAtHand = [&](Value value) {
    return value.getParentBlock() != &body || repeatable.contains(value);
  };
  SetVector<Value> residuals;
  const auto need = [&](Value value) {
    while (!isAtHand(value) && isView(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    if (!isAtHand(value) && !linear.contains(value))
      residuals.insert(value);
  };

  for (Operation &op : body.without_terminator()) {
    if (usesAny(&op, linear)) {
      llvm::for_each(op.getOperands(), need);
      llvm::for_each(capturesOf(&op), need);
    } else if (isCheap(&op) && llvm::all_of(op.getOperands(), isAtHand)) {
      repeatable.insert(op.getResult(0));
    }
  }
  llvm::for_each(pick(yieldedBy(body), positionsOf(body.getParentOp()->getResults(), linear)),
                 need);
  return residuals.takeVector();
}

/// Makes the linear loop read its residuals from `stacks`, and drops its known work.
static void readStacks(ForOp loop, ArrayRef<Value> residuals, ValueRange stacks,
                       const ValueSet &linear) {
  Block &body = bodyOf(loop);
  auto b = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), &body);
  for (auto [position, stack] : llvm::enumerate(stacks))
    Value(residuals[position])
        .replaceAllUsesWith(Tensor(b, stack).row({b, body.getArguments().back()}).value());
  for (const unsigned carry : positionsOf(loop.getResults(), linear, false))
    body.getTerminator()->setOperand(carry, body.getArgument(carry));
  for (Operation &op : llvm::make_early_inc_range(llvm::drop_begin(llvm::reverse(body))))
    if (op.use_empty() && !usesAny(&op, linear))
      op.erase();
}

static void unzipOp(ControlOp op, const ValueSet &linear) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  const SmallVector<unsigned> known = positionsOf(op->getResults(), linear, false);
  auto loop = dyn_cast<ForOp>(*op);
  const SmallVector<Value> residuals =
      loop ? residualsOf(bodyOf(op), linear) : SmallVector<Value>();

  Tensors inputs = tensorsOf(b, op.isLoop() ? ValueRange(pick(op->getOperands(), known))
                                            : ValueRange(op->getOperands()));
  for (Value residual : residuals) {
    Spec stack = specOf(residual);
    stack.shape.insert(0, std::max<int64_t>(numberOf(op), 1));
    inputs.push_back(constant(b, 0, stack));
  }
  const auto results = valuesOf(createLike(b, op, inputs, [&](unsigned region, Tensors arguments) {
    Block &body = bodyOf(op, region);
    Cloner cloner(b);
    if (op.isLoop())
      cloner.define(pick(body.getArguments(), known), ArrayRef(arguments).take_front(known.size()));
    if (loop)
      cloner.define(body.getArguments().back(), arguments.back());
    cloner.copyOps(body, linear);
    Tensors yielded = cloner.lookUp(pick(yieldedBy(body), known));
    for (Value residual : residuals)
      yielded.push_back(
          arguments[yielded.size()].withRow(arguments.back(), cloner.lookUp(residual)));
    return yielded;
  }));

  for (auto [position, result] : llvm::zip(known, results))
    op->getResult(position).replaceAllUsesWith(result);
  op->walk([](CheckOp check) { check.erase(); });
  if (loop)
    readStacks(loop, residuals, ArrayRef(results).take_back(residuals.size()), linear);
}

static void unzipOps(Block &block, const ValueSet &linear) {
  for (ControlOp op : llvm::to_vector(block.getOps<ControlOp>())) {
    if (isa<AdjointOp>(op) || !usesAny(op, linear))
      continue;
    for (Region &region : op->getRegions())
      unzipOps(region.front(), linear);
    unzipOp(op, linear);
  }
}

ValueSet unzip(Block &block, ValueRange arguments) {
  while (true) {
    ValueSet linear = dependents(arguments, Flow::Tangents);
    // A function that is applied to a tangent is linear, and needs no rule.
    SmallVector<CustomOp> applied;
    block.walk<WalkOrder::PreOrder>([&](CustomOp op) {
      if (usesAny(op, linear))
        applied.push_back(op);
      return WalkResult::skip();
    });
    if (applied.empty()) {
      unzipOps(block, linear);
      return linear;
    }
    for (CustomOp op : applied)
      inlineRegion(op);
  }
}

LogicalResult verifyLinear(Block &block, const ValueSet &linear) {
  const auto verify = [&](PrimitiveOp op) -> WalkResult {
    const size_t count = positionsOf(op->getOperands(), linear).size();
    if (count > 0 && !linear.contains(op->getResult(0)))
      return op->emitOpError("makes no float of a linear value");
    if (count > 1 && isa<MultiplyOp, DotGeneralOp>(op))
      return op->emitOpError("is not linear in both operands at once");
    return WalkResult::advance();
  };
  return failure(block.walk(verify).wasInterrupted());
}

} // namespace tnp::nd
