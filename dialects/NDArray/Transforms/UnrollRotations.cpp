// Unrolls a loop whose carries change places, until each is back in its own and needs no copy.
#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Window.h"

#include <numeric>

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_UNROLLROTATIONSPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

/// The body is compiled up to twice as many times.
constexpr int64_t kMaxPeriod = 4;

/// After how many iterations the carry at `position` is back there, with updates of a few elements
/// at most. 1 if it never is, or if it is too small to matter.
int64_t periodOf(Block &body, unsigned position) {
  const Value carry = body.getArgument(position);
  for (int64_t iterations = 1; iterations <= kMaxPeriod && areFewOf(1, carry); ++iterations) {
    Value next = yieldedBy(body)[position];
    for (ScatterOp op;
         (op = next.getDefiningOp<ScatterOp>()) && areFewOf(elementsOf(op.getUpdates()), next);)
      next = op.getInput();
    auto earlier = dyn_cast<BlockArgument>(next);
    if (!earlier || earlier.getOwner() != &body)
      break;
    if (earlier == carry)
      return iterations;
    position = earlier.getArgNumber();
  }
  return 1;
}

void unroll(ForOp loop) {
  Block &body = bodyOf(loop);
  int64_t period = 1;
  for (const unsigned position : llvm::seq(loop->getNumResults()))
    period = std::lcm(period, periodOf(body, position));
  const int64_t iterations = numberOf(loop);
  if (period == 1 || period > std::min(kMaxPeriod, iterations))
    return;

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  const auto number = [&](int64_t value) { return constant(b, value, {{}, int64}); };
  const auto run = [&](Tensors carries, Tensor first, int64_t count) {
    for (const int64_t iteration : llvm::seq(count))
      carries = Cloner(b).call(body, join(carries, first + number(iteration)));
    return carries;
  };
  const Tensors results =
      createControl(b, core::Control::Kind::For, iterations / period,
                    tensorsOf(b, loop->getOperands()), [&](unsigned, Tensors carries) {
                      const Tensor round = carries.pop_back_val();
                      return run(carries, round * number(period), period);
                    });
  const int64_t rest = iterations % period;
  IRRewriter(b).replaceOp(
      loop, valuesOf(rest == 0 ? results : run(results, number(iterations - rest), rest)));
}

struct UnrollRotationsPass : impl::UnrollRotationsPassBase<UnrollRotationsPass> {
  void runOnOperation() override { getOperation().walk(unroll); }
};

} // namespace
} // namespace tnp::nd
