// Removes the ops that only differentiation heeds.
#include "NDArray/IR/Control.h"
#include "NDArray/Transforms/Passes.h"

using namespace mlir;

namespace tnp::nd {

#define GEN_PASS_DEF_STRIPDERIVATIVESPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

struct StripDerivativesPass : impl::StripDerivativesPassBase<StripDerivativesPass> {
  using StripDerivativesPassBase::StripDerivativesPassBase;

  void runOnOperation() override {
    getOperation().walk([&](Operation *op) {
      if (isa<CustomOp>(op) || (isa<CheckpointOp>(op) && !onlyCustom))
        inlineRegion(op);
      else if (isa<StopGradientOp>(op) && !onlyCustom)
        IRRewriter(op).replaceOp(op, op->getOperands());
    });
  }
};

} // namespace
} // namespace tnp::nd
