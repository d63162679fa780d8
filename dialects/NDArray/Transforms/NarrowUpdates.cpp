// Where a few elements change but that is spelled with whole arrays, writes just those few.
#include "Core/Conditions.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Transforms/Layout.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Window.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_NARROWUPDATESPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {
using core::surelyEqual;

/// Bounds the search from each op, and the ops that a rewrite makes.
constexpr size_t kMaxScatters = 16, kMaxPathLength = 24;

//===--- Updates of a view or a part, which is then put back ---===//

/// Whether `op` is a view of all of its operand.
bool rearranges(Operation *op) {
  return hasTrait<InjectiveView>(op) &&
         surelyEqual(shapeOf(op->getResult(0)).product(), shapeOf(op->getOperand(0)).product());
}

/// Whether `a` and `b`, each a gather or a scatter, have the same windows.
template <class A, class B> bool haveSameWindows(A a, B b) {
  return a.getAxes() == b.getAxes() && llvm::equal(a.getStarts(), b.getStarts()) &&
         surelyEqual(Window::extentsOf(a), Window::extentsOf(b));
}

/// Views and scatters, each of the result of the one before. The first may be a gather.
using Path = SmallVector<Operation *>;

/// Where the elements at the end of `path` lie in the operand of its first op.
std::optional<Layout> layoutAfter(ArrayRef<Operation *> path) {
  std::optional<Layout> layout = Layout::dense(specOf(path.front()->getOperand(0)).shape);
  for (Operation *op : path)
    if (layout && !isa<ScatterOp>(op))
      layout = layout->through(op);
  return layout;
}

/// Whether `path` leaves each element where it was.
bool isRoundTrip(ArrayRef<Operation *> path) {
  return path.empty() ||
         layoutAfter(path) == Layout::dense(specOf(path.front()->getOperand(0)).shape);
}

/// Whether `back` writes each element at the end of `path` to where the first op has read it.
bool putsBack(ScatterOp back, ArrayRef<Operation *> path) {
  if (auto gather = dyn_cast<GatherOp>(path.front()))
    return haveSameWindows(gather, back) && isRoundTrip(path.drop_front()) &&
           (back.getUnique() || back.getUpdates().getType().getRank() == back.getType().getRank());
  const std::optional<Layout> written = Layout::ofUpdates(back);
  return written && written == layoutAfter(path);
}

/// A slice of a slice folds into one. Where `inner` lies within `outer`, this makes it a slice of
/// that again.
void unfold(SliceOp inner, SliceOp outer) {
  core::Dims starts, steps;
  for (const int64_t axis : llvm::seq(inner.getType().getRank())) {
    const Extent count = shapeOf(inner).extent(axis), extent = shapeOf(outer).extent(axis);
    const int64_t unit = isLong(extent) ? outer.getSteps()[axis] : 1,
                  step = isLong(count) ? inner.getSteps()[axis] : unit;
    const Extent distance = inner.getStarts().extent(axis) - outer.getStarts().extent(axis);
    const Extent first = distance / unit, last = first + (count - 1) * (step / unit);
    const bool ascends = step / unit > 0;
    if (!surelyEqual(distance % unit, 0) || step % unit != 0 ||
        !core::surely(core::isAtMost(0, ascends ? first : last)) ||
        !core::surely(core::isBelow(ascends ? last : first, extent)))
      return;
    starts.push_back(first);
    steps.push_back(step / unit);
  }
  inner.setStarts(starts);
  inner.setSteps(steps);
  inner.getInputMutable().assign(outer);
}

/// The ops from an array to `back`, which gives that array with some elements changed. The path of
/// a scatter ends with its updates, and that of a view with itself. Empty if there is no such
/// array.
Path pathTo(Operation *back) {
  auto scatter = dyn_cast<ScatterOp>(back);
  Path path;
  for (Operation *op = scatter ? scatter.getUpdates().getDefiningOp() : back;
       op && path.size() < kMaxPathLength; op = op->getOperand(0).getDefiningOp()) {
    path.insert(path.begin(), op);
    auto inner = dyn_cast<SliceOp>(op), outer = back->getOperand(0).getDefiningOp<SliceOp>();
    if (scatter && inner && outer && inner != outer && inner.getInput() == outer.getInput() &&
        outer->getBlock() == op->getBlock() && outer->isBeforeInBlock(op))
      unfold(inner, outer);
    if (scatter && hasTrait<PartialRead>(op) && op->getOperand(0) == scatter.getInput())
      return putsBack(scatter, path) ? path : Path();
    // A scatter stays in its block. Only a view of the whole can stand for one that others use.
    if (isa<ScatterOp>(op) ? op->getBlock() != back->getBlock() || (scatter && !op->hasOneUse())
                           : !rearranges(op))
      break;
    if (!scatter && !isa<ScatterOp>(op) && isRoundTrip(path))
      return path;
  }
  return {};
}

/// Whether the windows of `scatter` are windows behind all of `views` too.
bool keepsWindows(ScatterOp scatter, ArrayRef<Operation *> views) {
  std::optional<Shape> extents = Window::extentsOf(scatter);
  for (Operation *view : llvm::reverse(views)) {
    if (auto gather = dyn_cast<GatherOp>(view))
      return Window::fitsIn(gather, *extents, /*isAlone=*/false);
    if (extents = Window::extentsBehind(view, *extents); !extents)
      return false;
  }
  return true;
}

/// Whether each scatter of `path` runs as well on the whole array: it is one window there, or has
/// so few elements that each can be a window.
bool gains(const Path &path) {
  Path views;
  for (Operation *op : path)
    if (auto scatter = dyn_cast<ScatterOp>(op)) {
      const Shape updates = shapeOf(scatter.getUpdates());
      const bool isOneWindow = !core::surelyEmpty(updates) &&
                               surelyEqual(updates.product(), Window::extentsOf(op).product());
      if (!areFewOf(updates, scatter) && !(isOneWindow && keepsWindows(scatter, views)))
        return false;
    } else {
      views.push_back(op);
    }
  return true;
}

/// `x.at[0].set(x[0].at[i].add(1))` becomes `x.at[0, i].add(1)`, and `x.at[0].set(x[0])` becomes
/// `x`.
void updateWhole(Operation *back, const Path &path) {
  // The same updates, in the same order, each at its place in the whole array.
  Value whole = path.front()->getOperand(0);
  Path views;
  for (Operation *op : path) {
    auto scatter = dyn_cast<ScatterOp>(op);
    if (!scatter) {
      views.push_back(op);
      continue;
    }
    // While a part changes, the array may still be read. So that is written as late as before.
    ImplicitLocOpBuilder b(op->getLoc(), isa<ScatterOp>(back) ? back : op);
    Window window(b, op);
    if (!keepsWindows(scatter, views))
      window.splitIntoElements(specOf(scatter).shape);
    for (Operation *view : llvm::reverse(views))
      window.moveBehind(view);
    whole = window.write(scatter.getUpdate(), whole, scatter.getUpdates()).value();
    if (op->hasOneUse())
      continue;
    Value viewed = whole;
    for (Operation *view : views)
      viewed = createOp(b, cast<PrimitiveOp>(view).getPrimitive(), viewed);
    scatter.replaceAllUsesWith(viewed);
  }
  back->getResult(0).replaceAllUsesWith(whole);
}

/// What is set twice in a row is set once.
void skipOverwritten(ScatterOp scatter) {
  auto earlier = scatter.getInput().getDefiningOp<ScatterOp>();
  if (earlier && earlier->hasOneUse() && haveSameWindows(earlier, scatter)) {
    scatter.getInputMutable().assign(earlier.getInput());
    earlier.erase();
  }
}

/// The `with_extents` in the block of `back` in which `part` is updated, if nothing else uses that.
WithExtentsOp scopeThatUpdates(Value part, Operation *back) {
  auto scope = part.getDefiningOp<WithExtentsOp>();
  if (!scope || scope->getBlock() != back->getBlock() || !part.hasOneUse() || escapes(part))
    return {};
  do
    part = rearranges(part.getDefiningOp()) ? part.getDefiningOp()->getOperand(0)
                                            : predecessorsOf(part)[0];
  while (isa_and_present<WithExtentsOp>(part.getDefiningOp()) || rearranges(part.getDefiningOp()));
  auto update = part.getDefiningOp<ScatterOp>();
  return update && scope->isAncestor(update) ? scope : WithExtentsOp();
}

/// In `a[i][:j] = 0`, only the update of the row has a computed extent. So that is in a
/// `with_extents`, and what puts the row back comes after it. This moves that op in too.
void moveIntoScopes(OpOperand &part) {
  Operation *back = part.getOwner();
  while (WithExtentsOp scope = scopeThatUpdates(part.get(), back)) {
    // It must not pass a check, what it needs, or a read of the array that it overwrites.
    const auto isObstacle = [&](Operation &op) {
      return !isMemoryEffectFree(&op) || llvm::any_of(back->getOperands(), [&](Value operand) {
        return operand.getDefiningOp() == &op;
      }) || llvm::any_of(back->getOperand(0).getUsers(), [&](Operation *user) {
        return op.isAncestor(user);
      });
    };
    if (llvm::count_if(back->getOperands(),
                       [&](Value operand) { return operand.getDefiningOp() == scope; }) > 1 ||
        std::any_of(std::next(scope->getIterator()), back->getIterator(), isObstacle))
      return;
    auto result = cast<OpResult>(part.get());
    OpOperand &yielded = bodyOf(scope).getTerminator()->getOpOperand(result.getResultNumber());
    part.set(yielded.get());
    result.setType(back->getResult(0).getType());
    back->getResult(0).replaceAllUsesWith(result);
    yielded.set(back->getResult(0));
    back->moveBefore(yielded.getOwner());
  }
}

void narrowPutBack(Operation *back) {
  auto scatter = dyn_cast<ScatterOp>(back);
  if (!(scatter ? scatter.getUpdate() == core::Update::Set : rearranges(back)))
    return;
  OpOperand &part = back->getOpOperand(scatter ? 1 : 0);
  if (core::surelyEmpty(shapeOf(part.get())))
    return;
  moveIntoScopes(part);
  const Path path = pathTo(back);
  if (path.empty() || !gains(path)) {
    if (scatter)
      skipOverwritten(scatter);
    return;
  }
  updateWhole(back, path);
  // Left in place, they would count as users when the next update is looked at.
  if (scatter)
    scatter.erase();
  for (Operation *op : llvm::reverse(path))
    if (op->use_empty())
      op->erase();
}

//===--- Updates that are proposed, and then accepted or not ---===//

/// Scatters of few elements, each into the result of the one before.
struct Chain {
  /// Goes back from `last` through the scatters of `block`, and stops at `first` if it meets it.
  Chain(Value last, Block *block, Value first = {}) : start(last) {
    while (start != first && scatters.size() < kMaxScatters) {
      auto op = start.getDefiningOp<ScatterOp>();
      if (!op || op->getBlock() != block || !areFewOf(shapeOf(op.getUpdates()), start))
        break;
      scatters.insert(scatters.begin(), op);
      start = op.getInput();
    }
  }

  Value start;
  SmallVector<ScatterOp> scatters;
};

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

void narrowChoice(Operation *op) {
  if (auto choice = dyn_cast<SelectOp>(op))
    chooseInWindows(op->getResult(0), choice.getCondition(), choice.getOnTrue(),
                    choice.getOnFalse());
  else if (isa<CondOp>(op))
    for (auto [result, onTrue, onFalse] :
         llvm::zip_equal(op->getResults(), yieldedBy(bodyOf(op, 0)), yieldedBy(bodyOf(op, 1))))
      chooseInWindows(result, op->getOperand(0), onTrue, onFalse);
}

struct NarrowUpdatesPass : impl::NarrowUpdatesPassBase<NarrowUpdatesPass> {
  void runOnOperation() override {
    getOperation().walk(narrowPutBack);
    // Outside loops, a choice fuses with what is around it.
    getOperation().walk<WalkOrder::PreOrder>([](LoopLikeOpInterface outermost) {
      outermost->walk(narrowChoice);
      return WalkResult::skip();
    });
  }
};

} // namespace
} // namespace tnp::nd
