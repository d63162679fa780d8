// Turns scatters to fixed places into insertions, which fuse.
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Lowering/LinalgBuilder.h"
#include "Codegen/Passes.h"
#include "Ordered/Ordered.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPOSESLICESPASS
#include "Codegen/Passes.h.inc"

namespace {

/// A longer chain would not fit into one kernel, and each further one would copy the whole.
constexpr size_t kMaxChainLength = 8;

/// Where `op` writes, if it sets one window at a place that extents give.
std::optional<Shape> placeOf(ordered::ScatterOp op) {
  Block &combiner = op.getCombiner().front();
  if (op.getStartRank() > 0 || combiner.getTerminator()->getOperand(0) != combiner.getArgument(0))
    return std::nullopt;
  const Shape whole = extentsOf(op.getTarget()), window = extentsOf(op.getUpdates());
  Shape offsets = core::repeated(0, core::rankOf(whole));
  for (auto [axis, start] : llvm::zip_equal(op.getAxes(), op.getStarts())) {
    const std::optional<Extent> known = extentIn(start);
    if (!known || surely(core::isBelow(*known, 0)) ||
        surely(core::isBelow(whole.extent(axis) - window.extent(axis), *known)))
      return std::nullopt;
    offsets.set(axis, *known);
  }
  return offsets;
}

/// An insertion writes all of its result, where a scatter can work in place. That is no loss if the
/// target has yet to be computed, or much of it changes.
bool gains(ArrayRef<ordered::ScatterOp> chain) {
  ordered::ScatterOp first = chain.front();
  Value target = first.getTarget();
  int64_t changed = 0;
  // A computed part of an array may be ever so small, whatever its estimate.
  for (ordered::ScatterOp op : chain)
    if (!core::isComputed(extentsOf(op.getUpdates())))
      changed += sizeOf(op.getUpdates());
  Operation *producer =
      target.getParentBlock() == first->getBlock() ? target.getDefiningOp() : nullptr;
  return chain.size() <= kMaxChainLength &&
         (isMuchOf(changed, sizeOf(target)) || isa_and_present<tensor::EmptyOp>(producer) ||
          (isFusible(producer) && !isa<linalg::ContractOp>(producer)));
}

struct ExposeSlicesPass : impl::ExposeSlicesPassBase<ExposeSlicesPass> {
  void runOnOperation() override {
    // Each chain goes by its last result so far.
    SmallVector<SmallVector<ordered::ScatterOp>> chains;
    DenseMap<Value, size_t> chainOf;
    getOperation().walk([&](ordered::ScatterOp op) {
      if (!placeOf(op))
        return;
      const size_t number = chainOf.lookup_or(op.getTarget(), chains.size());
      chainOf.erase(op.getTarget());
      chainOf[op] = number;
      (number < chains.size() ? chains[number] : chains.emplace_back()).push_back(op);
    });

    // A chain changes as a whole: one scatter left in it would force its target into memory.
    for (const auto &chain : llvm::make_filter_range(chains, gains))
      for (ordered::ScatterOp op : chain) {
        ImplicitLocOpBuilder b(op.getLoc(), op);
        IRRewriter(op).replaceOp(op, LinalgBuilder(b).insert(op.getUpdates(), op.getTarget(),
                                                             placeOf(op).value_or(Shape())));
      }
  }
};

} // namespace
} // namespace tnp::codegen
