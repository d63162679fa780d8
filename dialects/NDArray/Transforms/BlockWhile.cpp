// Weighs the work of an iteration against the size of the state.
#include "NDArray/Transforms/BlockWhile.h"

#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/FlattenLoops.h"

using namespace mlir;

namespace tnp::nd {

/// Fewer would not pay for the branch in each iteration, and for the stacks.
constexpr double kMinIterationsInBlock = 16;

/// How often `op` runs each of its regions. A `while` counts as one iteration, since it either is
/// flattened into the loop around it, or leaves that loop nothing large to keep.
static double runsOf(Operation *op) {
  auto loop = dyn_cast<ForOp>(op);
  return loop ? wholeSize(loop.getNumber()) : 1;
}

/// The elements that `block` reads and writes. That also bounds those which reverse mode keeps.
static double workOf(Block &block) {
  double work = 0;
  for (Operation &op : block.without_terminator()) {
    if (isa<RegionBranchOpInterface>(op)) {
      for (Region &region : op.getRegions())
        work += runsOf(&op) * workOf(region.front());
    } else if (!isa<ConstantOp>(op) && !hasTrait<InjectiveView>(&op)) {
      // Of the array that they index, a gather and a scatter touch only their windows.
      SmallVector<Value> touched = Captures().inputsOf(&op);
      if (hasTrait<PartialRead>(&op) || isa<ScatterOp>(op))
        touched.erase(touched.begin());
      if (!isa<ScatterOp>(op))
        llvm::append_range(touched, op.getResults());
      double most = 0;
      for (Value value : touched)
        most = std::max(most, elementsOf(value));
      work += most;
    }
  }
  return work;
}

/// How many iterations of `work` elements cost as much as one copy of the large values among
/// `state` that the reversal of `loop` needs. Those are the known ones that its tangents depend on.
static double iterationsPerCopy(WhileOp loop, ValueRange state, double work,
                                const ValueSet &linear) {
  const auto linearResults = pick(loop.getResults(), positionsOf(loop.getResults(), linear));
  double elements = 0;
  for (Value value : pick(state, positionsOf(state, linear, false)))
    if (const double size = elementsOf(value);
        size > work && !positionsOf(linearResults, dependents(value, Flow::Rows)).empty())
      elements += size;
  return work == 0 ? 0 : elements / work;
}

bool flattenIfSparse(LoopLikeOpInterface loop, const ValueSet &linear) {
  if (isa<ForOp>(loop) && runsOf(loop) < kMinIterationsInBlock)
    return false;
  Region &body = loop->getRegion(0);
  std::optional<double> work;
  const auto visit = [&](Operation *op) {
    auto inner = dyn_cast<WhileOp>(op);
    if (!inner)
      return staysWhole(op) ? WalkResult::skip() : WalkResult::advance();
    // What comes from above the outer loop is the same in each of its iterations, and is not kept.
    SmallVector<Value> state = llvm::to_vector_of<Value>(inner.getRegionIterArgs());
    for (Value capture : capturesOf(inner))
      if (body.isAncestor(capture.getParentRegion()))
        state.push_back(capture);
    work = work ? *work : workOf(body.front());
    return iterationsPerCopy(inner, state, *work, linear) < kMinIterationsInBlock
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  if (!body.walk<WalkOrder::PreOrder>(visit).wasInterrupted())
    return false;
  flattenLoops(loop, linear);
  return true;
}

bool blockIfSparse(WhileOp loop, const ValueSet &linear) {
  Block &body = bodyOf(loop);
  const double iterations = iterationsPerCopy(loop, body.getArguments(), workOf(body), linear);
  if (iterations < kMinIterationsInBlock)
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
    return createControl(b, Kind::For, static_cast<int64_t>(iterations), carries, iteration);
  };
  loop->replaceAllUsesWith(valuesOf(createLike(b, loop, tensorsOf(b, loop.getInputs()), block)));
  loop.erase();
  return true;
}

} // namespace tnp::nd
