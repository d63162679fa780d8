// Moves `ndarray` ops to where fusion and the memory plan can make the most of them.
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Lowering/Windows.h"
#include "Codegen/Passes.h"
#include "NDArray/IR/Calls.h"
#include "NDArray/IR/Control.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_ARRANGEOPSPASS
#include "Codegen/Passes.h.inc"

static bool isFree(Operation *op) {
  return nd::hasTrait<nd::View>(op) ||
         isa_and_present<nd::ConstantOp, nd::ExtentOp, nd::IotaOp>(op);
}

/// So many instructions take about as long as a load from beyond the first cache, which is where
/// this many elements lie.
constexpr int kMaxCheapSteps = 3;
constexpr int64_t kMinElements = 16 << 10;

/// Whether `op` is a few cheap steps from broadcasts, and so takes no longer to compute than to
/// load.
static bool isCheapExpansion(Operation *op, int steps = kMaxCheapSteps) {
  if (auto broadcast = dyn_cast_if_present<nd::BroadcastOp>(op))
    return sizeOf(broadcast) >= std::max(kMinGrowth * sizeOf(op->getOperand(0)), kMinElements);
  return steps > 0 &&
         isa_and_present<nd::AddOp, nd::SubtractOp, nd::MultiplyOp, nd::AbsOp, nd::NegativeOp,
                         nd::CompareOp, nd::SelectOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return operand.getDefiningOp<nd::ConstantOp>() ||
                  isCheapExpansion(operand.getDefiningOp(), steps - 1);
         });
}

/// Fusion ends at a block's boundary, where a view from above would have to be stored. So `block`
/// gets a copy of each that its own ops use.
static void sinkViews(Block &block) {
  SetVector<Operation *> views;
  const auto collect = [&](Operation &user) {
    for (Value operand : user.getOperands())
      if (Operation *op = operand.getDefiningOp();
          operand.getParentBlock() != &block && (isFree(op) || isCheapExpansion(op)))
        views.insert(op);
  };
  llvm::for_each(block, collect);
  // The list grows as it is read.
  for (size_t next = 0; next < views.size();)
    collect(*views[next++]);

  SmallVector<Operation *> inOrder(llvm::reverse(views));
  computeTopologicalSorting(inOrder);
  auto b = OpBuilder::atBlockBegin(&block);
  IRMapping copies;
  for (Operation *view : inOrder)
    b.clone(*view, copies);
  for (Operation &user : llvm::make_range(b.getInsertionPoint(), block.end()))
    for (OpOperand &operand : user.getOpOperands())
      if (const Value copy = copies.lookupOrNull(operand.get()))
        operand.set(copy);
}

/// Each op that sinks is compiled twice.
constexpr int kMaxSunkOps = 32;

/// The `cond` in the block of `op` that holds all of its users; or null.
static nd::CondOp soleUserOf(Operation &op) {
  const auto holderOf = [&](Operation *user) {
    Operation *holder = op.getBlock()->findAncestorOpInBlock(*user);
    return holder == user ? nullptr : dyn_cast<nd::CondOp>(holder);
  };
  const auto holders = llvm::map_range(op.getUsers(), holderOf);
  return !op.use_empty() && llvm::all_equal(holders) ? *holders.begin() : nullptr;
}

/// A large elementwise result that only a `cond` uses moves into its branches, where it can fuse.
/// That is not for loops, in which a later read could force a copy of a carry in each iteration.
static void sinkIntoBranches(Block &block) {
  DenseMap<Operation *, int> sunk;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (!isa<nd::PrimitiveOp>(op) || op.hasTrait<nd::NonLocal>() || isa<nd::ScatterOp>(op) ||
        sizeOf(op.getResult(0)) < kMinElements)
      continue;
    nd::CondOp user = soleUserOf(op);
    if (!user || ++sunk[user] > kMaxSunkOps)
      continue;
    for (Region &branch : user->getRegions()) {
      Operation *copy = OpBuilder::atBlockBegin(&branch.front()).clone(op);
      replaceAllUsesInRegionWith(op.getResult(0), copy->getResult(0), branch);
      if (copy->use_empty())
        copy->erase();
    }
    op.erase();
  }
}

static bool isEffectBetween(Operation *first, Operation *last) {
  return std::any_of(first->getIterator(), last->getIterator(),
                     [](Operation &op) { return nd::hasForeignEffect(&op); });
}

/// A read of the old array after an update would force a copy of it, as in a swap of two elements.
static void hoistReads(nd::ScatterOp update, DominanceInfo &dominance) {
  IRRewriter rewriter(update);
  SmallVector<Operation *> readers(update.getInput().getUsers());
  for (size_t next = 0; next < readers.size(); ++next) {
    Operation *reader = readers[next];
    if (reader->getBlock() != update->getBlock())
      continue;
    if (nd::hasTrait<nd::View>(reader))
      llvm::append_range(readers, reader->getUsers());
    if (nd::hasTrait<nd::PartialRead>(reader) && update->isBeforeInBlock(reader) &&
        !isEffectBetween(update, reader) &&
        succeeded(moveOperationDependencies(rewriter, reader, update, dominance)))
      reader->moveBefore(update);
  }
}

static std::optional<Extent> extentGivenBy(Value start) {
  if (auto extent = start.getDefiningOp<nd::ExtentOp>())
    return extent.getExtent();
  APInt known;
  return matchPattern(start, m_ConstantInt(&known)) ? std::optional<Extent>(known.getSExtValue())
                                                    : std::nullopt;
}

/// The slice that has the same elements as the `windows` of a gather or a scatter, if those are one
/// large window at a fixed place.
template <class Op> static std::optional<core::StridedSlice> asSlice(Op op, Value windows) {
  const Shape whole = nd::shapeOf(op.getInput()), window = nd::shapeOf(windows);
  if (window.size() != whole.size() || core::surelyEmpty(window) || core::isComputed(window) ||
      !isMuchOf(sizeOf(window), sizeOf(whole)))
    return std::nullopt;
  core::StridedSlice slice{window, core::repeated(0, core::rankOf(whole)),
                           core::repeated(1, core::rankOf(whole))};
  for (auto [axis, start] : llvm::zip_equal(op.getAxes(), op.getStarts())) {
    const std::optional<Extent> known = extentGivenBy(start);
    if (!known || !isPositiveAt(whole.extent(axis) - window.extent(axis) + 1, op, window) ||
        !core::areIdentical(clampedStart(*known, whole, window, axis), *known))
      return std::nullopt;
    slice.starts.set(axis, *known);
  }
  return slice;
}

/// The transpose of an assignment to a slice gathers it. As a view it fuses, and has a halo.
static void readAsSlice(nd::GatherOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  if (const std::optional<core::StridedSlice> slice = asSlice(op, op))
    IRRewriter(op).replaceOp(op, nd::createOp(b, *slice, op.getInput()));
}

/// Adding to a large, fixed window becomes setting it, which can fuse.
static void spellOutAddition(nd::ScatterOp op) {
  auto scatter = nd::primitiveOf<core::Scatter>(op);
  const std::optional<core::StridedSlice> slice =
      scatter.update == core::Update::Sum ? asSlice(op, op.getUpdates()) : std::nullopt;
  if (!slice)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  const nd::Tensors operands = nd::tensorsOf(b, op->getOperands());
  scatter.update = core::Update::Set;
  const nd::Tensor sum = operands[0].apply(*slice) + operands[1];
  IRRewriter(op).replaceOp(
      op, operands[0].apply(scatter, nd::join(sum, ArrayRef(operands).drop_front(2))).value());
}

/// A carry that takes another's value, as in a leapfrog scheme, then gets it from a kernel. That
/// can be the one that reads it anyway.
static void copyMovedCarries(nd::ForOp loop) {
  Operation *yield = nd::bodyOf(loop).getTerminator();
  ImplicitLocOpBuilder b(yield->getLoc(), yield);
  for (OpOperand &next : yield->getOpOperands())
    if (auto carry = dyn_cast<BlockArgument>(next.get());
        carry && carry.getOwner() == yield->getBlock() &&
        carry.getArgNumber() != next.getOperandNumber())
      if (const int64_t rank = core::rankOf(nd::specOf(carry).shape); rank > 0)
        next.set(nd::createOp(b, core::Transpose{core::range(0, rank)}, carry));
}

/// An update takes over the memory of its target. To fill that again costs less than to copy it.
static void unshareConstants(Operation &op) {
  if (!isa<nd::ScatterOp, LoopLikeOpInterface>(op))
    return;
  for (OpOperand &target : op.getOpOperands().take_front(op.getNumResults()))
    if (auto constant = target.get().getDefiningOp<nd::ConstantOp>();
        constant && !constant->hasOneUse() && sizeOf(constant) >= kMinElements)
      target.set(OpBuilder(&op).clone(*constant)->getResult(0));
}

namespace {

struct ArrangeOpsPass : impl::ArrangeOpsPassBase<ArrangeOpsPass> {
  void runOnOperation() override {
    DominanceInfo dominance;
    for (Block &block : getOperation().getBody()) {
      sinkIntoBranches(block);
      arrange(block, dominance);
    }
  }

  static void arrange(Block &block, DominanceInfo &dominance) {
    llvm::for_each(llvm::to_vector(block.getOps<nd::GatherOp>()), readAsSlice);
    for (nd::ScatterOp update : llvm::to_vector(block.getOps<nd::ScatterOp>())) {
      hoistReads(update, dominance);
      spellOutAddition(update);
    }
    llvm::for_each(block, unshareConstants);
    llvm::for_each(block.getOps<nd::ForOp>(), copyMovedCarries);
    for (nd::ControlOp op : block.getOps<nd::ControlOp>())
      for (Region &region : op->getRegions())
        for (Block &body : region) {
          // That of a `with_extents` becomes part of the block around it.
          if (!isa<nd::WithExtentsOp>(op))
            sinkViews(body);
          arrange(body, dominance);
        }
  }
};

} // namespace
} // namespace tnp::codegen
