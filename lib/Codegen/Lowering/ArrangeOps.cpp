// Moves `ndarray` ops to where fusion and the memory plan can make the most of them.
#include "Codegen/Passes.h"
#include "NDArray/IR/Control.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_ARRANGEOPSPASS
#include "Codegen/Passes.h.inc"

static bool isFree(Operation *op) {
  return isa_and_present<nd::ConstantOp, nd::IotaOp, nd::BroadcastOp, nd::ReshapeOp,
                         nd::TransposeOp, nd::SliceOp>(op);
}

/// Fusion ends at a region's boundary, where a view from above would have to be stored.
static void sinkViews(Region &region) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(region, used);
  for (SmallVector<Value> pending = used.takeVector(); !pending.empty();) {
    const Value value = pending.pop_back_val();
    if (!isFree(value.getDefiningOp()))
      continue;
    Operation *copy = OpBuilder::atBlockBegin(&region.front()).clone(*value.getDefiningOp());
    replaceAllUsesInRegionWith(value, copy->getResult(0), region);
    llvm::append_range(pending, copy->getOperands());
  }
}

/// A read of the old array after an update would force a copy of it, as in a swap of two elements.
static void hoistReads(nd::ScatterOp update, DominanceInfo &dominance) {
  IRRewriter rewriter(update);
  for (Operation *reader : llvm::to_vector(update.getInput().getUsers()))
    if (isa<nd::GatherOp, nd::SliceOp>(reader) && reader->getBlock() == update->getBlock() &&
        update->isBeforeInBlock(reader) &&
        succeeded(moveOperationDependencies(rewriter, reader, update, dominance)))
      reader->moveBefore(update);
}

namespace {

struct ArrangeOpsPass : impl::ArrangeOpsPassBase<ArrangeOpsPass> {
  void runOnOperation() override {
    DominanceInfo dominance;
    for (Block &block : getOperation().getBody())
      arrange(block, dominance);
  }

  static void arrange(Block &block, DominanceInfo &dominance) {
    for (nd::ScatterOp update : llvm::to_vector(block.getOps<nd::ScatterOp>()))
      hoistReads(update, dominance);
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
