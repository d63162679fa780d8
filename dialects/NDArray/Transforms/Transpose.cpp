// Transposes a linear function: runs its ops' transposes from the last to the first.
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Utils.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_TRANSPOSEPASS
#include "NDArray/Transforms/Passes.h.inc"

/// What no single rule can see: whether an op's linear operands make a linear whole.
static LogicalResult verifyLinear(func::FuncOp function, const DenseSet<Value> &linear) {
  const auto isLinear = [&](Value value) { return linear.contains(value); };
  const auto isLinearOrZero = [&](Value value) {
    auto constant = value.getDefiningOp<ConstantOp>();
    return isLinear(value) || (constant && scalarOf(constant.getValue()).as<double>() == 0);
  };
  if (!llvm::all_of(linear, [](Value value) { return core::isFloat(specOf(value).dtype); }))
    return function.emitOpError("has a linear value that is no float");
  for (Operation *op : opsOf(function)) {
    if (!isLinear(op->getResult(0)))
      continue;
    if (isa<MultiplyOp, DotGeneralOp>(op) && llvm::all_of(op->getOperands(), isLinear))
      return op->emitOpError("is not linear in both operands at once");
    if (isa<AddOp, SubtractOp, SelectOp>(op) &&
        !llvm::all_of(op->getOperands().take_back(2), isLinearOrZero))
      return op->emitOpError("has a term that is neither linear nor zero");
  }
  if (!llvm::all_of(resultsOf(function), isLinearOrZero))
    return function.emitOpError("has a result that is neither linear nor zero");
  return success();
}

static LogicalResult transpose(func::FuncOp function) {
  const SmallVector<Value> arguments = linearArguments(function);
  const DenseSet<Value> linear = linearValues(function);
  const auto isLinear = [&](Value value) { return linear.contains(value); };
  if (failed(verifyLinear(function, linear)))
    return failure();
  const SmallVector<Operation *> ops = opsOf(function);

  ImplicitLocOpBuilder builder(function.getLoc(), function.front().getTerminator());
  DenseMap<Value, Tensor> cotangents;
  const auto accumulate = [&](Value value, Tensor term) {
    cotangents[value] = cotangents.lookup(value) + term;
  };
  const SmallVector<Value> results = resultsOf(function);
  for (auto [result, cotangent] : llvm::zip_equal(results, addLinearArguments(function, results)))
    accumulate(result, {builder, cotangent});
  setResults(function, {});

  for (Operation *op : llvm::reverse(ops)) {
    if (!isLinear(op->getResult(0)))
      continue;
    builder.setLoc(op->getLoc());
    auto rule = dyn_cast<LinearOp>(op);
    const Tensor cotangent = cotangents.lookup(op->getResult(0));
    for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
      if (!cotangent || !isLinear(operand))
        continue;
      const Tensor term =
          rule ? rule.transpose(Primals(builder, op), position, cotangent) : Tensor();
      if (!term)
        return op->emitOpError("is not linear in operand ") << position;
      accumulate(operand, term);
    }
    op->erase();
  }

  setResults(function, {}, llvm::map_to_vector(arguments, [&](Value argument) {
               const Tensor cotangent = cotangents.lookup(argument);
               return (cotangent ? cotangent : Tensor(builder, argument).filledWith(0)).value();
             }));
  eraseArguments(function, arguments);
  return success();
}

namespace {
struct TransposePass : impl::TransposePassBase<TransposePass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!linearArguments(function).empty() &&
        (failed(verifyTransformable(function)) || failed(transpose(function))))
      signalPassFailure();
  }
};
} // namespace
} // namespace tnp::nd
