// Loop-invariant code motion that keeps each check before the ops whose extents it vouches for.
#include "NDArray/IR/Control.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Transforms/Passes.h"

#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_HOISTINVARIANTSPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

void hoistOutOf(LoopLikeOpInterface loop) {
  Block &body = bodyOf(loop);
  // Most programs have no computed symbol, and never need to look for it.
  std::optional<Block::iterator> firstEffect;
  const auto isBehindEffect = [&](Operation *op) {
    if (!firstEffect)
      firstEffect = llvm::find_if(body, [](Operation &each) { return !isMemoryEffectFree(&each); });
    return *firstEffect != body.end() && (*firstEffect)->isBeforeInBlock(op);
  };
  moveLoopInvariantCode(
      loop.getLoopRegions(),
      [&](Value value, Region *) { return loop.isDefinedOutsideOfLoop(value); },
      [&](Operation *op, Region *) {
        return isPure(op) && !(hasComputedSymbol(op) && isBehindEffect(op));
      },
      [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
}

struct HoistInvariantsPass : impl::HoistInvariantsPassBase<HoistInvariantsPass> {
  void runOnOperation() override { getOperation().walk(hoistOutOf); }
};

} // namespace
} // namespace tnp::nd
