// Follows fusible ops back to the tensors that are in memory.
#include "Codegen/Fusion/Ancestry.h"

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Tensors.h"

using namespace mlir;

namespace tnp::codegen {

/// One of this many instructions takes less to compute again than to load from any cache.
constexpr int64_t kCheapInstructions = 8;
/// One of this size would stay in no cache, so a store and a load cost as much as most formulas.
constexpr double kHugeBytes = 8 << 20;
/// Keeps the search for ancestors, and so compile time, linear.
constexpr size_t kMaxVisited = 48;

static SmallVector<Value> inputsOf(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured ? structured.getDpsInputs() : SmallVector<Value>(kernel::tensorOperandsOf(op));
}

DenseSet<Operation *> findExpansions(Block &block) {
  struct Origin {
    int64_t largestSource = 0, instructions = 0;
  };
  DenseMap<Value, Origin> origins;
  DenseSet<Operation *> expansions;
  for (Operation &op : block) {
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    // Positions count as a source of their own size, or all random numbers would be expansions.
    if (structured
            ? isa<linalg::ContractOp>(op) || reducesInLoop(&op) || structured.hasIndexSemantics()
            : !isa<tensor::ExtractSliceOp>(op))
      continue;
    Origin origin{0, instructionsPerPoint(&op)};
    for (Value input : inputsOf(&op)) {
      const Origin other = origins.lookup_or(input, Origin{sizeOf(input)});
      origin = {std::max(origin.largestSource, other.largestSource),
                std::min(origin.instructions + other.instructions, kCheapInstructions + 1)};
    }
    const Value result = op.getResult(0);
    origins[result] = origin;
    if (origin.largestSource > 1 && sizeOf(result) / kMinGrowth >= origin.largestSource &&
        (origin.instructions <= kCheapInstructions || bytesOf(result.getType()) > kHugeBytes))
      expansions.insert(&op);
  }
  return expansions;
}

llvm::SmallSetVector<Value, 8> largeAncestorsOf(Operation *op) {
  llvm::SmallSetVector<Value, 8> found;
  const auto visit = [&](Operation *reader) {
    for (Value input : inputsOf(reader))
      if (sizeOf(input) >= sizeOf(op->getResult(0)) && !fillOf(input))
        found.insert(input);
  };
  visit(op);
  for (size_t next = 0; next < std::min(found.size(), kMaxVisited); ++next)
    if (Operation *producer = found[next].getDefiningOp();
        isFusible(producer) && producer->getBlock() == op->getBlock())
      visit(producer);
  return found;
}

} // namespace tnp::codegen
