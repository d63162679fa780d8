// Turns scatters to fixed places into insertions, which fuse.
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Passes.h"
#include "Ordered/Ordered.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPOSESLICESPASS
#include "Codegen/Passes.h.inc"

namespace {

/// A longer chain would not fit into one kernel, and each further one would copy the whole.
constexpr size_t kMaxChainLength = 8;

/// Where `op` writes, if it sets one window at a fixed place.
std::optional<SmallVector<int64_t>> offsetsOf(ordered::ScatterOp op) {
  Block &combiner = op.getCombiner().front();
  if (op.getStartRank() > 0 || combiner.getTerminator()->getOperand(0) != combiner.getArgument(0))
    return std::nullopt;
  SmallVector<int64_t> offsets(op.getType().getRank());
  for (auto [axis, start] : llvm::zip_equal(op.getAxes(), op.getStarts())) {
    const auto known = dyn_cast_if_present<IntegerAttr>(fillOf(start));
    // As an unsigned number, a negative start is out of range too.
    if (!known || known.getValue().ugt(op.getType().getDimSize(axis) -
                                       op.getUpdates().getType().getDimSize(axis)))
      return std::nullopt;
    offsets[axis] = known.getInt();
  }
  return offsets;
}

/// An insertion writes all of its result, where a scatter can work in place. That is no loss if the
/// target has yet to be computed, or much of it changes.
bool gains(ArrayRef<ordered::ScatterOp> chain) {
  ordered::ScatterOp first = chain.front();
  Value target = first.getTarget();
  int64_t changed = 0;
  for (ordered::ScatterOp op : chain)
    changed += op.getUpdates().getType().getNumElements();
  const bool isLocal = target.getParentBlock() == first->getBlock();
  return chain.size() <= kMaxChainLength && (isMuchOf(changed, first.getType().getNumElements()) ||
                                             (isLocal && isFusible(target.getDefiningOp()) &&
                                              !isa<linalg::ContractOp>(target.getDefiningOp())));
}

struct ExposeSlicesPass : impl::ExposeSlicesPassBase<ExposeSlicesPass> {
  void runOnOperation() override {
    // Each chain goes by its last result so far.
    SmallVector<SmallVector<ordered::ScatterOp>> chains;
    DenseMap<Value, size_t> chainOf;
    getOperation().walk([&](ordered::ScatterOp op) {
      if (!offsetsOf(op))
        return;
      const size_t number = chainOf.lookup_or(op.getTarget(), chains.size());
      chainOf.erase(op.getTarget());
      chainOf[op] = number;
      (number < chains.size() ? chains[number] : chains.emplace_back()).push_back(op);
    });

    // A chain changes as a whole: one scatter left in it would force its target into memory.
    for (const auto &chain : llvm::make_filter_range(chains, gains))
      for (ordered::ScatterOp op : chain) {
        IRRewriter rewriter(op);
        const ArrayRef<int64_t> sizes = op.getUpdates().getType().getShape();
        rewriter.replaceOpWithNewOp<tensor::InsertSliceOp>(
            op, op.getType(), op.getUpdates(), op.getTarget(), ValueRange(), ValueRange(),
            ValueRange(), offsetsOf(op).value_or(SmallVector<int64_t>()), sizes,
            SmallVector<int64_t>(sizes.size(), 1));
      }
  }
};

} // namespace
} // namespace tnp::codegen
