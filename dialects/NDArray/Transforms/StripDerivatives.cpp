// Removes the ops that only differentiation heeds.
#include "NDArray/IR/Control.h"
#include "NDArray/Transforms/Passes.h"

using namespace mlir;

namespace tnp::nd {

#define GEN_PASS_DEF_STRIPDERIVATIVESPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

struct StripDerivativesPass : impl::StripDerivativesPassBase<StripDerivativesPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (isa<CustomOp, CheckpointOp>(op))
        inlineRegion(op);
      else if (isa<StopGradientOp>(op))
        IRRewriter(op).replaceOp(op, op->getOperands());
    });
  }
};

} // namespace
} // namespace tnp::nd
