// Foresees the loops that `KernelGraph` will make of a kernel, and how much code they will hold.
#include "Codegen/Fusion/KernelDraft.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"

using namespace mlir;

namespace tnp::codegen {

/// LLVM's time grows faster than a loop body's length, and long bodies spill.
constexpr int64_t kMaxInstructions = 512;
/// Views cost nothing, but the emitter recurses through them.
constexpr int kMaxChainLength = 256;
/// Each level is emitted once for each vector width of the level around it.
constexpr int kMaxNestedReductions = 2;
/// Two for each insertion: enough for a stencil of 27 points, and its edges.
constexpr unsigned kMaxSides = 80;
/// A reduction that only one thread of a GPU can work on must be this short.
constexpr int64_t kMaxSerialTerms = 64;

KernelDraft::KernelDraft(unsigned number, ArrayRef<int64_t> shape, bool unrolls, bool forGpu)
    : stored{number, {}, 1}, forGpu(forGpu) {
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    const bool isUnrolled = unrolls && axis >= firstUnrolledAxis(shape);
    stored.position.push_back(addLoop({extent, isUnrolled}));
    stored.iterations *= isUnrolled ? 1 : static_cast<double>(extent);
  }
}

LinearIndex KernelDraft::addLoop(Loop loop) {
  if (loop.extent == 1)
    return {};
  loops.push_back(loop);
  return LinearIndex::along(loops.size() - 1);
}

int64_t KernelDraft::copiesOf(const Read &read) const {
  llvm::SmallDenseSet<LoopId> seen;
  int64_t copies = 1;
  for (const LinearIndex &index : read.position)
    for (const LoopId loop : llvm::make_first_range(index.steps))
      if (loops[loop].isUnrolled && seen.insert(loop).second)
        copies *= loops[loop].extent;
  return copies;
}

bool KernelDraft::admits(Operation *op, const Read &read) const {
  const int64_t own = instructionsPerPoint(op);
  if (isa<linalg::GenericOp>(op) && own == 0)
    return op->getNumOperands() == 1 || read.chain < kMaxChainLength;
  if (read.chain >= kMaxChainLength || instructions + own * copiesOf(read) > kMaxInstructions ||
      (forGpu && !suitsGpu(op, read)))
    return false;
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
    return !hasProduct && sides < kMaxSides &&
           llvm::all_of(
               sourceAt(insert, read.position).second,
               [](const Bound &bound) { return bound.index.steps.size() <= 1; });
  if (isa<linalg::ContractOp>(op))
    return admitsProduct(op, read);
  return !reducesInLoop(op) || (!hasProduct && read.reductions < kMaxNestedReductions);
}

bool KernelDraft::suitsGpu(Operation *op, const Read &read) const {
  const bool isSerial = read.reductions > 0 || read.side != 0 || !isFusible(root());
  return !isSerial || !reducesInLoop(op) ||
         sizeOf(op->getOperand(0)) <= kMaxSerialTerms * sizeOf(op->getResult(0));
}

/// The rest of the kernel becomes the product's epilogue. On a CPU the root's buffer holds its
/// sums.
bool KernelDraft::admitsProduct(Operation *op, const Read &read) const {
  return !hasProduct && !hasReduction && sides == 0 && isFusible(root()) &&
         std::ranges::is_permutation(read.position, stored.position) &&
         sizeOf(op->getResult(0)) == sizeOf(root()->getResult(0)) &&
         (forGpu ||
          getElementTypeOrSelf(op->getResult(0)) == getElementTypeOrSelf(root()->getResult(0)));
}

Position KernelDraft::iterationOf(linalg::LinalgOp op, Read &read) {
  const bool isProduct = isa<linalg::ContractOp>(op), isLoop = isProduct || reducesInLoop(op);
  const SmallVector<int64_t> extents = reducedExtentsOf(op);
  for (const int64_t extent : extents)
    read.iterations *= isLoop ? static_cast<double>(extent) : 1;
  Position own;
  Position &terms = isLoop && read.reductions == 0 && read.side == 0 ? sharedLoops[extents] : own;
  if (terms.empty())
    for (const int64_t extent : extents)
      terms.push_back(addLoop({extent, !isLoop}));
  read.reductions += isLoop ? 1 : 0;
  hasProduct |= isProduct;
  hasReduction |= isLoop;
  return iterationAt(op, read.position, [&, next = 0](unsigned) mutable { return terms[next++]; });
}

void KernelDraft::add(Operation *op, Read read, function_ref<void(Value, const Read &)> onRead) {
  fused.ops.insert(op);
  instructions += instructionsPerPoint(op) * copiesOf(read);
  ++read.chain;
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
    const double share = static_cast<double>(insert.getSourceType().getNumElements()) /
                         static_cast<double>(insert.getType().getNumElements());
    Read inside = read;
    inside.position = sourceAt(insert, read.position).first;
    // An unrolled loop that only chose the side does not multiply the source's work.
    inside.iterations = evaluationsOf(read) * share / static_cast<double>(copiesOf(inside));
    read.iterations *= 1 - share;
    inside.side = ++sides;
    read.side = ++sides;
    onRead(insert.getSource(), inside);
    onRead(insert.getDest(), read);
    return;
  }
  auto structured = cast<linalg::LinalgOp>(op);
  const Position iteration = iterationOf(structured, read);
  for (OpOperand &operand : op->getOpOperands()) {
    read.position = operandAt(structured, &operand, iteration);
    onRead(operand.get(), read);
  }
}

} // namespace tnp::codegen
