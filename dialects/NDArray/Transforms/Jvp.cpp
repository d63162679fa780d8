// Forward-mode differentiation: puts each op's tangent right after it.
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Utils.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_JVPPASS
#include "NDArray/Transforms/Passes.h.inc"

static bool isFloat(Value value) { return core::isFloat(specOf(value).dtype); }

static LogicalResult verifyFloats(func::FuncOp function, ArrayRef<unsigned> positions,
                                  ValueRange values, StringRef what) {
  if (failed(verifyPositions(function, positions, values.size(), what)))
    return failure();
  for (unsigned position : positions)
    if (!isFloat(values[position]))
      return function.emitOpError("cannot give a tangent to ")
             << what << " " << position << ", which is no float";
  return success();
}

namespace {
struct JvpPass : impl::JvpPassBase<JvpPass> {
  using JvpPassBase::JvpPassBase;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyTransformable(function)) ||
        failed(verifyFloats(function, *arguments, function.getArguments(), "argument")) ||
        failed(verifyFloats(function, *results, resultsOf(function), "result")))
      return signalPassFailure();

    // What an earlier run marked as linear is a primal to this one.
    function.removeArgAttrsAttr();
    ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
    DenseMap<Value, Tensor> tangents;
    const auto sources = llvm::map_to_vector(
        *arguments, [&](unsigned position) -> Value { return function.getArgument(position); });
    for (auto [primal, tangent] : llvm::zip_equal(sources, addLinearArguments(function, sources)))
      tangents[primal] = {builder, tangent};

    for (Operation *op : opsOf(function)) {
      auto rule = dyn_cast<DifferentiableOp>(op);
      if (!rule || !isFloat(op->getResult(0)))
        continue;
      builder.setLoc(op->getLoc());
      builder.setInsertionPointAfter(op);
      Tensor total;
      for (OpOperand &operand : op->getOpOperands())
        if (const Tensor tangent = tangents.lookup(operand.get()))
          total = total + rule.jvp(Primals(builder, op), operand.getOperandNumber(), tangent);
      tangents[op->getResult(0)] = total;
    }

    builder.setInsertionPoint(function.front().getTerminator());
    const SmallVector<Value> primals = resultsOf(function);
    SmallVector<Value> linear;
    for (unsigned position : results) {
      const Tensor tangent = tangents.lookup(primals[position]);
      linear.push_back(
          (tangent ? tangent : Tensor(builder, primals[position]).filledWith(0)).value());
    }
    setResults(function, primals, linear);
  }
};
} // namespace
} // namespace tnp::nd
