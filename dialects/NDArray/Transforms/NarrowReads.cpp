// Reads a few elements from where they come from, so that the array between is never made.
#include "Core/Conditions.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Window.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_NARROWREADSPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

/// Each read gets its own copy of the op that it reads, and each view is one more step for it.
constexpr size_t kMaxReads = 8, kMaxViews = 32;
/// Bounds the search for what the starts of those reads are computed from.
constexpr size_t kMaxHoisted = 64;

Value viewedBy(Value value) {
  while (hasTrait<InjectiveView>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

/// Whether `use` takes a window of few elements from `source`, or from a view of it.
bool isNarrowRead(OpOperand &use, Value source) {
  Operation *op = use.getOwner();
  auto slice = dyn_cast<SliceOp>(op);
  return (slice ? llvm::all_of(slice.getSteps(), [](int64_t step) { return step == 1; })
                : isa<GatherOp>(op) && use.getOperandNumber() == 0) &&
         areFewOf(shapeOf(op->getResult(0)), source);
}

/// Whether the window of `read` can move back through the views, and through `source`.
bool reaches(Operation *read, Operation *source) {
  std::optional<Shape> extents = Window::extentsOf(read);
  const bool isAlone = core::surelyEqual(shapeOf(read->getResult(0)), *extents);
  for (Operation *view = read->getOperand(0).getDefiningOp(); extents && view != source;
       view = view->getOperand(0).getDefiningOp())
    extents = Window::extentsBehind(view, *extents);
  auto gather = dyn_cast<GatherOp>(source);
  return extents && (!gather || Window::fitsIn(gather, *extents, isAlone));
}

void narrow(Operation *read, PrimitiveOp source) {
  ImplicitLocOpBuilder b(read->getLoc(), read);
  Window window(b, read);
  for (Operation *view = read->getOperand(0).getDefiningOp(); view != source;
       view = view->getOperand(0).getDefiningOp())
    window.moveBehind(view);
  Tensor elements;
  if (isa<GatherOp>(source)) {
    window.moveBehind(source);
    elements = window.read(source->getOperand(0));
  } else {
    // An elementwise op commutes with the read.
    const auto parts = llvm::map_to_vector(source->getOperands(),
                                           [&](Value operand) { return window.read(operand); });
    elements = parts[0].apply(source.getPrimitive(), ArrayRef(parts).drop_front());
  }
  const Shape shape = specOf(read->getResult(0)).shape;
  IRRewriter(b).replaceOp(
      read,
      (core::surelyEqual(elements.shape(), shape) ? elements : elements.reshape(shape)).value());
}

/// Whether `op` runs just when `block` does: it lies there, perhaps inside `with_extents` ops.
bool runsWith(Operation *op, Block *block) {
  while (op->getBlock() != block && isa<WithExtentsOp>(op->getParentOp()))
    op = op->getParentOp();
  return op->getBlock() == block;
}

/// A computed extent may be valid only once a check has passed, so its ops stay behind each.
bool mustStayBehindCheck(Operation *op, Operation *from) {
  return llvm::any_of(symbolsOf(op), std::mem_fn(&core::Atom::dependsOnComputed)) &&
         !std::all_of(from->getIterator(), op->getIterator(),
                      [](Operation &between) { return isMemoryEffectFree(&between); });
}

/// Moves `reads` and what they need before `overwrite`, if that is a few ops that only compute.
/// All of them lie in `block`, at any depth.
bool hoistAbove(Operation *overwrite, ArrayRef<Operation *> reads, Block &block) {
  Operation *update = block.findAncestorOpInBlock(*overwrite);
  SetVector<Operation *> late;
  const auto note = [&](Operation *op) {
    if (op && op->getBlock() == &block && !op->isBeforeInBlock(update))
      late.insert(op);
  };
  SmallVector<Operation *> inside;
  for (Operation *read : reads)
    if (update->isProperAncestor(read))
      inside.push_back(read);
    else
      note(block.findAncestorOpInBlock(*read));
  if (!inside.empty() && !hoistAbove(overwrite, inside, bodyOf(update)))
    return false;
  for (size_t next = 0; next < late.size(); ++next) {
    Operation *op = late[next];
    if (next == kMaxHoisted || !isa<PrimitiveOp>(op) || isa<ScatterOp>(op) || !isPure(op) ||
        mustStayBehindCheck(op, update))
      return false;
    for (const Value operand : op->getOperands())
      note(operand.getDefiningOp());
  }
  // In their old order, each still follows its operands.
  auto inOrder = late.takeVector();
  llvm::sort(inOrder, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  for (Operation *op : inOrder)
    op->moveBefore(update);
  return true;
}

class Narrower {
public:
  /// Notes what `op` may overwrite. Ops come in the order in which they run.
  void noteUpdates(Operation *op) {
    const Update update{firstUpdates.size(), op};
    if (isa<ScatterOp>(op))
      firstUpdates.try_emplace(viewedBy(op->getOperand(0)), update);
    else if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      for (const Value initial : loop.getInits())
        firstUpdates.try_emplace(viewedBy(initial), update);
  }

  /// Erases `source`, if all that its block does with it is to read a few elements.
  void narrowReadsOf(Operation *source) const {
    const Value result = source->getResult(0);
    // `arrays` are the source and its views. Any use that is neither a view nor a narrow read needs
    // the whole result.
    SmallVector<Operation *> arrays{source}, reads;
    for (size_t next = 0; next < arrays.size(); ++next)
      for (OpOperand &use : arrays[next]->getUses()) {
        Operation *user = use.getOwner();
        const bool isRead = isNarrowRead(use, result);
        (isRead ? reads : arrays).push_back(user);
        if (!runsWith(user, source->getBlock()) || reads.size() > kMaxReads ||
            arrays.size() > kMaxViews ||
            !(isRead ? reaches(user, source) : hasTrait<InjectiveView>(user)))
          return;
      }
    // To read an array after its update would force a copy of all of it.
    if (!hoistAbove(firstUpdateFor(source), reads, *source->getBlock()))
      return;
    for (Operation *read : reads)
      narrow(read, cast<PrimitiveOp>(source));
    eraseOps(arrays);
  }

private:
  /// The first op in the block of `source`, at any depth, that may overwrite one of its operands.
  /// Else the block's last.
  Operation *firstUpdateFor(Operation *source) const {
    Block *block = source->getBlock();
    Update first{SIZE_MAX, block->getTerminator()};
    for (const Value operand : source->getOperands())
      if (const Update update = firstUpdates.lookup(viewedBy(operand));
          update.op && update.order < first.order && block->findAncestorOpInBlock(*update.op))
        first = update;
    return first.op;
  }

  struct Update {
    size_t order;
    Operation *op;
  };

  DenseMap<Value, Update> firstUpdates;
};

struct NarrowReadsPass : impl::NarrowReadsPassBase<NarrowReadsPass> {
  void runOnOperation() override {
    Narrower narrower;
    SmallVector<Operation *> sources;
    // The loops and all that they hold, which spares each op a search through those around it.
    DenseSet<Operation *> repeated;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<LoopLikeOpInterface>(op) || repeated.contains(op->getParentOp()))
        repeated.insert(op);
      narrower.noteUpdates(op);
      // Outside loops, a tape has the elementwise results already.
      if (isa<GatherOp>(op) || (hasTrait<Elementwise>(op) && repeated.contains(op)))
        sources.push_back(op);
    });
    // The new reads are of earlier ops, so a chain is narrowed from its end.
    for (Operation *source : llvm::reverse(sources))
      narrower.narrowReadsOf(source);
  }
};

} // namespace
} // namespace tnp::nd
