// Weighs the work of an iteration against the size of the state.
#include "NDArray/Transforms/BlockWhile.h"

#include "NDArray/Transforms/Cloner.h"

using namespace mlir;

namespace tnp::nd {

/// Fewer would not pay for the branch in each iteration, and for the stacks.
constexpr double kMinIterationsInBlock = 16;

/// How often each region of `op` runs at most, if it is control flow and that is known.
static std::optional<int64_t> maxRunsOf(Operation *op) {
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    const std::optional<APInt> count = loop.getStaticTripCount();
    return count ? std::optional(count->getSExtValue()) : std::nullopt;
  }
  return isa<RegionBranchOpInterface>(op) ? std::optional<int64_t>(1) : std::nullopt;
}

/// The elements that `block` reads and writes. That also bounds those which reverse mode keeps.
static double workOf(Block &block) {
  double work = 0;
  for (Operation &op : block.without_terminator()) {
    if (const std::optional<int64_t> iterations = maxRunsOf(&op)) {
      for (Region &region : op.getRegions())
        work += static_cast<double>(*iterations) * workOf(region.front());
    } else if (!isa<ConstantOp>(op) && !hasTrait<InjectiveView>(&op)) {
      SmallVector<Value> touched = Captures().inputsOf(&op);
      if (hasTrait<PartialRead>(&op) || isa<ScatterOp>(op))
        touched.erase(touched.begin());
      if (!isa<ScatterOp>(op))
        llvm::append_range(touched, op.getResults());
      int64_t most = 0;
      for (Value value : touched)
        most = std::max(most, elementsOf(value));
      work += static_cast<double>(most);
    }
  }
  return work;
}

bool blockIfSparse(WhileOp loop, const ValueSet &linear) {
  Block &body = bodyOf(loop);
  const double work = workOf(body);
  const auto moving = pick(loop.getResults(), positionsOf(loop.getResults(), linear));
  // The reversal keeps only what the tangents depend on.
  double state = 0;
  for (Value carry : pick(body.getArguments(), positionsOf(loop.getResults(), linear, false)))
    if (const auto size = static_cast<double>(elementsOf(carry));
        size > work && !positionsOf(moving, dependents(carry, Flow::Rows)).empty())
      state += size;
  if (work == 0 || state < kMinIterationsInBlock * work)
    return false;

  using Kind = core::Control::Kind;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  const auto iteration = [&](unsigned, Tensors carries) {
    carries.pop_back();
    return createControl(b, Kind::Cond, 0, {carries[0]}, [&](unsigned region, const Tensors &) {
      return region == 0 ? Cloner(b).call(body, carries) : carries;
    });
  };
  const auto block = [&](unsigned, const Tensors &carries) {
    return createControl(b, Kind::For, static_cast<int64_t>(state / work), carries, iteration);
  };
  loop->replaceAllUsesWith(valuesOf(createLike(b, loop, tensorsOf(b, loop.getInputs()), block)));
  loop.erase();
  return true;
}

} // namespace tnp::nd
