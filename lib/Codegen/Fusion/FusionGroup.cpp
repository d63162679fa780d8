// The limits of one kernel: what its emitters can do, and how much code it may hold.
#include "Codegen/Fusion/FusionGroup.h"

#include "Codegen/Kernels/Tensors.h"
#include "Core/Shapes.h"

using namespace mlir;

namespace tnp::codegen {

/// LLVM's time grows faster than a loop body's length, and long bodies spill.
constexpr int64_t kMaxInstructions = 512;
/// Views cost nothing, but the emitter recurses through them.
constexpr int kMaxChainLength = 256;
/// Each level is emitted once for each vector width of the level around it.
constexpr int kMaxNestedReductions = 2;
/// Two for each insertion: enough for a stencil of 27 points, and its edges.
constexpr unsigned kMaxBranches = 80;
/// A reduction that only one thread of a GPU can work on must be this short.
constexpr int64_t kMaxSerialTerms = 64;

bool isFree(Operation *op) {
  return isa<linalg::GenericOp, tensor::ExtractSliceOp>(op) && instructionsPerPoint(op) == 0;
}

static SmallVector<Int> lengthsOf(const Shape &shape) {
  return llvm::to_vector_of<Int>(shape.extents());
}

FusionGroup::FusionGroup(unsigned number, Value domain, bool unrolls, bool forGpu)
    : stored{number, {}, 1}, forGpu(forGpu) {
  const Shape shape = extentsOf(domain);
  const size_t firstUnrolled =
      unrolls ? firstUnrolledAxis(cast<ShapedType>(domain.getType()).getShape()) : shape.size();
  SmallVector<LoopId> loops;
  stored.point.position = nest.addLoops(lengthsOf(shape), firstUnrolled, loops);
  stored.iterations = static_cast<double>(sizeOf(core::takeFront(shape, firstUnrolled)));
}

Refusal FusionGroup::refuses(Operation *op, const Read &read) const {
  const int64_t own = instructionsPerPoint(op);
  // A constant has no input, so it ends the chain.
  const bool isConstant = own == 0 && isa<linalg::GenericOp>(op) && op->getNumOperands() == 1;
  if (read.chain >= kMaxChainLength && !isConstant)
    return "too many operations follow it for one kernel";
  if (own == 0 && isFree(op))
    return {};
  if (instructions + own * copiesOf(read) > kMaxInstructions)
    return "one kernel for it and what reads it would be too large";
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
    return refusesInsert(insert, read);
  if (isa<linalg::ContractOp>(op))
    return refusesContraction(op, read);
  return reducesInLoop(op) ? refusesReduction(op, read) : Refusal();
}

Refusal FusionGroup::refusesInsert(tensor::InsertSliceOp op, const Read &read) const {
  if (hasContraction)
    return "a matrix product shares its kernel only with elementwise operations that follow it";
  if (nest.countBranches() >= kMaxBranches)
    return "one kernel would join too many slices";
  // The emitters cut a loop at the slice's edges, so that no vector lies across one.
  if (llvm::any_of(sourceAt(op, read.point.position).second,
                   [](const Bound &bound) { return bound.index.steps.size() > 1; }))
    return "it is joined from slices, and then reshaped across their edges";
  return {};
}

Refusal FusionGroup::refusesReduction(Operation *op, const Read &read) const {
  if (hasContraction)
    return "a matrix product shares its kernel only with elementwise operations that follow it";
  if (read.point.reductionDepth >= kMaxNestedReductions)
    return "it is a reduction inside two others";
  // Threads share the terms of a reduction only if all of them are sure to get there.
  const bool isSerial =
      read.point.reductionDepth > 0 || read.point.branch != 0 || !isFusible(root());
  if (forGpu && isSerial && sizeOf(op->getOperand(0)) > kMaxSerialTerms * sizeOf(op->getResult(0)))
    return "one thread of the GPU would have to compute the whole reduction";
  return {};
}

/// The rest of the kernel becomes the matmul's epilogue.
Refusal FusionGroup::refusesContraction(Operation *op, const Read &read) const {
  if (hasContraction || hasReduction || nest.countBranches() > 0 || !isFusible(root()))
    return "a matrix product shares its kernel only with elementwise operations that follow it";
  if (!std::ranges::is_permutation(read.point.position, stored.point.position) ||
      !core::areIdentical(countOf(op->getResult(0)), countOf(root()->getResult(0))))
    return "a matrix product is then sliced, broadcast or reduced";
  if (!forGpu &&
      getElementTypeOrSelf(op->getResult(0)) != getElementTypeOrSelf(root()->getResult(0)))
    return "a matrix product is then converted to another dtype";
  return {};
}

void FusionGroup::add(Operation *op, Read read, function_ref<void(Value, const Read &)> onRead) {
  fused.ops.insert(op);
  instructions += instructionsPerPoint(op) * copiesOf(read);
  ++read.chain;
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
    read.point.position = sourceAt(slice, read.point.position);
    onRead(slice.getSource(), read);
    return;
  }
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
    const double share = std::min(1.0, static_cast<double>(sizeOf(insert.getSource())) /
                                           static_cast<double>(sizeOf(insert.getResult())));
    Read inside = read;
    inside.point = nest.branchOff(read.point.at(sourceAt(insert, read.point.position).first));
    // An unrolled loop that only chose the side does not multiply the source's work.
    inside.iterations = evaluationsOf(read) * share / static_cast<double>(copiesOf(inside));
    read.iterations *= 1 - share;
    read.point = nest.branchOff(read.point);
    onRead(insert.getSource(), inside);
    onRead(insert.getDest(), read);
    return;
  }

  // Which reductions need which is not known until the group is whole, so all have one height.
  auto structured = cast<linalg::LinalgOp>(op);
  const LoopNest::Iteration iteration =
      nest.enter(structured, read.point, lengthsOf(reducedExtentsOf(structured)));
  for (const LoopId loop : iteration.loops)
    read.iterations *= nest.extent(loop).estimate();
  hasContraction |= isa<linalg::ContractOp>(op);
  hasReduction |= iteration.point.reductionDepth > read.point.reductionDepth;
  for (OpOperand &operand : op->getOpOperands()) {
    read.point = iteration.point.at(operandAt(structured, &operand, iteration.point.position));
    onRead(operand.get(), read);
  }
}

} // namespace tnp::codegen
