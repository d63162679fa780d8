// Moves `ndarray` ops to where fusion and the memory plan can make the most of them.
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Passes.h"
#include "NDArray/IR/Control.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_ARRANGEOPSPASS
#include "Codegen/Passes.h.inc"

static bool isFree(Operation *op) {
  return isa_and_present<nd::ConstantOp, nd::IotaOp, nd::BroadcastOp, nd::ReshapeOp,
                         nd::TransposeOp, nd::SliceOp>(op);
}

/// So many instructions take about as long as a load from beyond the first cache, which is where
/// this many elements lie.
constexpr int kMostCheapSteps = 3;
constexpr int64_t kLeastElements = 16 << 10;

/// Whether `op` is a few cheap steps from broadcasts, and so takes no longer to compute than to
/// load.
static bool isCheapExpansion(Operation *op, int steps = kMostCheapSteps) {
  if (auto broadcast = dyn_cast_if_present<nd::BroadcastOp>(op))
    return sizeOf(broadcast) >= std::max(kLeastGrowth * sizeOf(op->getOperand(0)), kLeastElements);
  return steps > 0 &&
         isa_and_present<nd::AddOp, nd::SubtractOp, nd::MultiplyOp, nd::AbsOp, nd::NegativeOp,
                         nd::CompareOp, nd::SelectOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return operand.getDefiningOp<nd::ConstantOp>() ||
                  isCheapExpansion(operand.getDefiningOp(), steps - 1);
         });
}

/// Fusion ends at a region's boundary, where a view from above would have to be stored.
static void sinkViews(Region &region) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(region, used);
  for (SmallVector<Value> pending = used.takeVector(); !pending.empty();) {
    const Value value = pending.pop_back_val();
    if (!isFree(value.getDefiningOp()) && !isCheapExpansion(value.getDefiningOp()))
      continue;
    Operation *copy = OpBuilder::atBlockBegin(&region.front()).clone(*value.getDefiningOp());
    replaceAllUsesInRegionWith(value, copy->getResult(0), region);
    llvm::append_range(pending, copy->getOperands());
  }
}

static bool isCollectiveBetween(Operation *first, Operation *last) {
  return std::any_of(first->getIterator(), last->getIterator(),
                     [](Operation &op) { return nd::communicates(&op); });
}

/// A read of the old array after an update would force a copy of it, as in a swap of two elements.
static void hoistReads(nd::ScatterOp update, DominanceInfo &dominance) {
  IRRewriter rewriter(update);
  for (Operation *reader : llvm::to_vector(update.getInput().getUsers()))
    if (isa<nd::GatherOp, nd::SliceOp>(reader) && reader->getBlock() == update->getBlock() &&
        update->isBeforeInBlock(reader) && !isCollectiveBetween(update, reader) &&
        succeeded(moveOperationDependencies(rewriter, reader, update, dominance)))
      reader->moveBefore(update);
}

/// Adding to a large, fixed window becomes setting it, which can fuse.
static void spellOutAddition(nd::ScatterOp op) {
  auto scatter = nd::primitiveOf<core::Scatter>(op);
  ImplicitLocOpBuilder b(op.getLoc(), op);
  const nd::Tensors operands = nd::tensorsOf(b, op->getOperands());
  const Shape whole = operands[0].shape(), window = operands[1].shape();
  if (scatter.update != core::Update::Sum || window.size() != whole.size() ||
      core::elementCount(window) == 0 ||
      !isMuchOf(core::elementCount(window), core::elementCount(whole)))
    return;
  core::StridedSlice slice{window, core::repeated(0, core::rankOf(whole)),
                           core::repeated(1, core::rankOf(whole))};
  for (auto [axis, start] : llvm::zip_equal(scatter.axes, op->getOperands().drop_front(2))) {
    APInt known;
    if (!matchPattern(start, m_ConstantInt(&known)) || known.ugt(whole[axis] - window[axis]))
      return;
    slice.starts[axis] = known.getSExtValue();
  }
  scatter.update = core::Update::Set;
  const nd::Tensor sum = operands[0].apply(slice) + operands[1];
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

namespace {

struct ArrangeOpsPass : impl::ArrangeOpsPassBase<ArrangeOpsPass> {
  void runOnOperation() override {
    DominanceInfo dominance;
    for (Block &block : getOperation().getBody())
      arrange(block, dominance);
  }

  static void arrange(Block &block, DominanceInfo &dominance) {
    for (nd::ScatterOp update : llvm::to_vector(block.getOps<nd::ScatterOp>())) {
      hoistReads(update, dominance);
      spellOutAddition(update);
    }
    llvm::for_each(block.getOps<nd::ForOp>(), copyMovedCarries);
    for (nd::ControlOp op : block.getOps<nd::ControlOp>())
      for (Region &region : op->getRegions())
        for (Block &body : region) {
          sinkViews(region);
          arrange(body, dominance);
        }
  }
};

} // namespace
} // namespace tnp::codegen
