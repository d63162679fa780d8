// Splits a differentiated function into its known part and its linear part.
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Utils.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_SPLITPASS
#include "NDArray/Transforms/Passes.h.inc"

static LogicalResult split(func::FuncOp function, SymbolTable &symbols) {
  const DenseSet<Value> linear = linearValues(function);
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
  const SmallVector<Value> arguments = linearArguments(function);
  for (Value argument : arguments)
    mapping.map(argument, addLinearArgument(part, argument.getType()));

  // A known value crosses over as a residual, but a constant is cheaper to make again.
  SmallVector<Value> residuals;
  const auto bringOver = [&](Value value) {
    if (mapping.contains(value))
      return mapping.lookup(value);
    if (auto constant = value.getDefiningOp<ConstantOp>())
      return Value(builder.clone(*constant, mapping)->getResult(0));
    (void)part.insertArgument(residuals.size(), value.getType(), {}, value.getLoc());
    mapping.map(value, part.getArgument(residuals.size()));
    residuals.push_back(value);
    return mapping.lookup(value);
  };

  const auto linearOps = llvm::filter_to_vector(
      opsOf(function), [&](Operation *op) { return linear.contains(op->getResult(0)); });
  for (Operation *op : linearOps) {
    llvm::for_each(op->getOperands(), bringOver);
    builder.clone(*op, mapping);
  }
  const SmallVector<Value> returned = llvm::map_to_vector(linearResults, bringOver);
  func::ReturnOp::create(builder);
  setResults(part, {}, returned);

  knownResults.append(residuals);
  setResults(function, knownResults);
  for (Operation *op : llvm::reverse(linearOps))
    op->erase();
  eraseArguments(function, arguments);
  return success();
}

namespace {
struct SplitPass : impl::SplitPassBase<SplitPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (!linearArguments(function).empty() &&
          (failed(verifyTransformable(function)) || failed(split(function, symbols))))
        return signalPassFailure();
  }
};
} // namespace
} // namespace tnp::nd
