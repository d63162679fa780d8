// Where a loop changes a few elements but spells that with whole arrays, writes just those few.
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Window.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_NARROWUPDATESPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

/// Bounds the search from each op, and the ops that a rewrite makes.
constexpr size_t kMaxScatters = 16;

/// Scatters of few elements, each into the result of the one before.
struct Chain {
  /// Goes back from `last` through the scatters of `block`, and stops at `first` if it meets it.
  Chain(Value last, Block *block, Value first = {}) : start(last) {
    while (start != first && scatters.size() < kMaxScatters) {
      auto op = start.getDefiningOp<ScatterOp>();
      if (!op || op->getBlock() != block || !areFewOf(elementsOf(op.getUpdates()), start))
        break;
      scatters.insert(scatters.begin(), op);
      start = op.getInput();
    }
  }

  Value start;
  SmallVector<ScatterOp> scatters;
};

//===--- Updates of a view or a part, which is then put back ---===//

/// Whether `scatter` sets just the window that `slice` has read.
bool setsWindowOf(ScatterOp scatter, SliceOp slice) {
  core::Dims starts = core::repeated(0, slice.getType().getRank());
  for (auto [axis, start] : llvm::zip_equal(scatter.getAxes(), scatter.getStarts())) {
    APInt known;
    if (!matchPattern(start, m_ConstantInt(&known)) || !specOf(start).shape.empty())
      return false;
    starts[axis] = known.getSExtValue();
  }
  return starts == dimsOf(slice.getStarts()) &&
         llvm::all_of(slice.getSteps(), [](int64_t step) { return step == 1; });
}

/// Whether `back`, given the result of `part`, would give the operand of `part` again.
bool undoes(Operation *back, Operation *part) {
  if (isa<ReshapeOp>(back))
    return isa<ReshapeOp>(part) && part->getOperand(0).getType() == back->getResult(0).getType();
  if (auto transpose = dyn_cast<TransposeOp>(back)) {
    auto first = dyn_cast<TransposeOp>(part);
    return first && dimsOf(first.getPermutation()) ==
                        core::inversePermutation(dimsOf(transpose.getPermutation()));
  }
  auto scatter = cast<ScatterOp>(back);
  if (scatter.getUpdate() != core::Update::Set || !hasTrait<PartialRead>(part) ||
      part->getOperand(0) != scatter.getInput() ||
      scatter.getUpdates().getType().getRank() != scatter.getType().getRank())
    return false;
  auto gather = dyn_cast<GatherOp>(part);
  return gather ? gather.getAxes() == scatter.getAxes() &&
                      llvm::equal(gather.getStarts(), scatter.getStarts())
                : isa<SliceOp>(part) && setsWindowOf(scatter, cast<SliceOp>(part));
}

/// `x.at[0].set(x[0].at[i].add(1))` becomes `x.at[0, i].add(1)`.
void updateWhole(Operation *back) {
  const Chain chain(back->getOperand(isa<ScatterOp>(back) ? 1 : 0), back->getBlock());
  Operation *part = chain.start.getDefiningOp();
  const auto canMove = [&](ScatterOp op) {
    return op->hasOneUse() &&
           (isa<GatherOp>(part) || Window::extentsBehind(part, Window::extentsOf(op)));
  };
  if (chain.scatters.empty() || !part || !undoes(back, part) ||
      !llvm::all_of(chain.scatters, canMove))
    return;
  ImplicitLocOpBuilder b(back->getLoc(), back);
  // The same updates, in the same order, each at its place in the whole array.
  Value whole = part->getOperand(0);
  for (ScatterOp op : chain.scatters) {
    Window window(b, op);
    window.moveBehind(part);
    whole = window.write(primitiveOf<core::Scatter>(op).update, whole, op.getUpdates()).value();
  }
  back->getResult(0).replaceAllUsesWith(whole);
}

//===--- Updates that are proposed, and then accepted or not ---===//

/// A choice between an array and an update of it matters only where they differ. So the update
/// happens in any case, and its windows are then set to what is chosen for them.
void chooseInWindows(OpResult choice, Value condition, Value onTrue, Value onFalse) {
  Block *block = choice.getParentBlock();
  const Chain ifTrue(onTrue, block, onFalse), ifFalse(onFalse, block, onTrue);
  const bool isTrueUpdated = ifTrue.start == onFalse;
  if (onTrue == onFalse || (!isTrueUpdated && ifFalse.start != onTrue))
    return;
  ImplicitLocOpBuilder b(choice.getLoc(), choice.getOwner());
  if (specOf(condition).shape.empty())
    condition = Tensor(b, condition).apply(core::Broadcast{specOf(choice).shape, {}}).value();
  // All windows are read before any is written, so that the writes can happen in place.
  SmallVector<std::pair<Window, Tensor>, 2> chosen;
  for (ScatterOp op : (isTrueUpdated ? ifTrue : ifFalse).scatters) {
    const Window window(b, op);
    const Tensors parts{window.read(condition), window.read(onTrue), window.read(onFalse)};
    chosen.emplace_back(window, select(parts[0], parts[1], parts[2]));
  }
  Value whole = isTrueUpdated ? onTrue : onFalse;
  for (const auto &[window, elements] : chosen)
    whole = window.write(core::Update::Set, whole, elements.value()).value();
  choice.replaceAllUsesWith(whole);
}

void narrow(Operation *op) {
  if (isa<ReshapeOp, TransposeOp, ScatterOp>(op))
    updateWhole(op);
  else if (auto choice = dyn_cast<SelectOp>(op))
    chooseInWindows(op->getResult(0), choice.getCondition(), choice.getOnTrue(),
                    choice.getOnFalse());
  else if (isa<CondOp>(op))
    for (auto [result, onTrue, onFalse] :
         llvm::zip_equal(op->getResults(), yieldedBy(bodyOf(op, 0)), yieldedBy(bodyOf(op, 1))))
      chooseInWindows(result, op->getOperand(0), onTrue, onFalse);
}

struct NarrowUpdatesPass : impl::NarrowUpdatesPassBase<NarrowUpdatesPass> {
  void runOnOperation() override {
    // Outside loops, one more pass over an array does not show.
    getOperation().walk<WalkOrder::PreOrder>([](LoopLikeOpInterface outermost) {
      outermost->walk(narrow);
      return WalkResult::skip();
    });
  }
};

} // namespace
} // namespace tnp::nd
