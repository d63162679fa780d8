// Vectorization: replaces each op that depends on a row by its batched form.
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Utils.h"
#include "tnp/error.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "NDArray/Transforms/Passes.h.inc"

/// Throws a ValueError if a batched value would have too many axes or bytes.
static void vectorize(func::FuncOp function, ArrayRef<unsigned> arguments, int64_t size) {
  core::checkSpec("the rows", {size, bool_});
  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  DenseSet<Value> stacked;
  const auto batchOf = [&](ValueRange values) {
    Batch batch{size, {}};
    for (Value value : values)
      batch.operands.push_back({{builder, value}, stacked.contains(value)});
    return batch;
  };

  for (unsigned position : arguments) {
    Value argument = function.getArgument(position);
    Spec spec = specOf(argument);
    spec.shape.insert(0, size);
    core::checkSpec("a batched argument", spec);
    argument.setType(typeOf(function.getContext(), spec));
    stacked.insert(argument);
  }

  for (Operation *op : opsOf(function)) {
    if (llvm::none_of(op->getOperands(), [&](Value value) { return stacked.contains(value); }))
      continue;
    builder.setLoc(op->getLoc());
    builder.setInsertionPoint(op);
    const Value batched = cast<BatchableOp>(op).batch(batchOf(op->getOperands())).value();
    stacked.insert(batched);
    op->getResult(0).replaceAllUsesWith(batched);
    op->erase();
  }

  builder.setInsertionPoint(function.front().getTerminator());
  const Batch rows = batchOf(resultsOf(function));
  SmallVector<Value> results;
  for (unsigned position = 0; position < rows.operands.size(); ++position)
    results.push_back(rows.stacked(position).value());
  setResults(function, results);
}

namespace {
struct VectorizePass : impl::VectorizePassBase<VectorizePass> {
  using VectorizePassBase::VectorizePassBase;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyTransformable(function)) ||
        failed(verifyPositions(function, *arguments, function.getNumArguments(), "argument")))
      return signalPassFailure();
    try {
      vectorize(function, *arguments, size);
    } catch (const Error &error) {
      emitError(function.getLoc(), error.what());
      signalPassFailure();
    }
  }
};
} // namespace
} // namespace tnp::nd
