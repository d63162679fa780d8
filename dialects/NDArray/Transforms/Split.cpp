// Splits a differentiated function into its known part and its linear part.
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Unzip.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_SPLITPASS
#include "NDArray/Transforms/Passes.h.inc"

static LogicalResult split(func::FuncOp function, SymbolTable &symbols) {
  const SmallVector<Value> arguments = linearArguments(function);
  // After this each op is either known or linear, so the split only has to sort the ops.
  const ValueSet linear = unzip(function.front(), arguments);
  if (failed(verifyLinear(function.front(), linear)))
    return failure();
  SmallVector<Value> knownResults, linearResults;
  for (auto [position, result] : llvm::enumerate(resultsOf(function))) {
    const bool marked = function.getResultAttr(position, kLinearAttribute) != nullptr;
    if (!marked && linear.contains(result))
      return function.emitOpError("result ")
             << position << " depends on a linear argument, but is not marked linear";
    (marked ? linearResults : knownResults).push_back(result);
  }

  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  auto part = func::FuncOp::create(builder, (function.getName() + "_linear").str(),
                                   builder.getFunctionType({}, {}));
  symbols.insert(part, std::next(function->getIterator()));
  builder.setInsertionPointToEnd(part.addEntryBlock());

  IRMapping mapping;
  const auto linearOps = usersIn(function.front(), linear);

  // A known value crosses over as a residual, but a constant is cheaper to make again.
  SmallVector<Value> residuals;
  const auto bringOver = [&](Value value) {
    if (linear.contains(value) || mapping.contains(value))
      return;
    if (auto constant = value.getDefiningOp<ConstantOp>())
      builder.clone(*constant, mapping);
    else
      mapping.map(residuals.emplace_back(value),
                  part.front().addArgument(value.getType(), value.getLoc()));
  };
  for (Operation *op : linearOps) {
    llvm::for_each(op->getOperands(), bringOver);
    llvm::for_each(capturesOf(op), bringOver);
  }
  llvm::for_each(linearResults, bringOver);
  part.setFunctionType(builder.getFunctionType(ValueRange(residuals), {}));
  mapping.map(arguments, addLinearArguments(part, arguments));

  for (Operation *op : linearOps)
    builder.clone(*op, mapping);
  const auto returned =
      llvm::map_to_vector(linearResults, [&](Value result) { return mapping.lookup(result); });
  func::ReturnOp::create(builder);
  setResults(part, {}, returned);

  // What is left of the function is its known part.
  knownResults.append(residuals);
  setResults(function, knownResults);
  eraseOps(linearOps);
  eraseArguments(function, arguments);
  return success();
}

namespace {
struct SplitPass : impl::SplitPassBase<SplitPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (!linearArguments(function).empty() &&
          (failed(verifyTransformable(function)) ||
           failed(reportingErrors(function, [&] { return split(function, symbols); }))))
        return signalPassFailure();
  }
};
} // namespace
} // namespace tnp::nd
