// Composes linalg's indexing maps with linear positions.
#include "Codegen/Kernels/Indexing.h"

#include "Codegen/Kernels/Tensors.h"
#include "Core/Shapes.h"
#include "Kernel/Symbols.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace tnp::codegen {

void LinearIndex::add(const LinearIndex &other, int64_t factor) {
  offset += factor * other.offset;
  for (auto [loop, step] : other.steps)
    steps[loop] += factor * step;
  std::erase_if(steps, [](const auto &entry) { return entry.second == 0; });
}

Interval valuesOf(const LinearIndex &index, function_ref<Interval(LoopId)> counters) {
  Interval values{index.offset, index.offset + 1};
  for (auto [loop, step] : index.steps) {
    const Extent first = step * counters(loop).begin, last = step * (counters(loop).end - 1);
    values = {values.begin + (step > 0 ? first : last), values.end + (step > 0 ? last : first)};
  }
  return values;
}

Interval Bound::counters() const {
  const int64_t step = index.steps.begin()->second;
  // The least and the greatest value of `abs(step) * counter`.
  const Extent low = step > 0 ? -index.offset : index.offset - (size - 1), high = low + size - 1;
  return {core::ceilDiv(low, std::abs(step)), high / std::abs(step) + 1};
}

/// Adds `factor` times the value of `expr` at `iteration` to `sum`.
static void accumulate(LinearIndex &sum, int64_t factor, AffineExpr expr,
                       const Position &iteration) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    sum.offset += factor * constant.getValue();
  } else if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
    sum.add(iteration[dim.getPosition()], factor);
  } else if (auto binary = cast<AffineBinaryOpExpr>(expr); expr.getKind() == AffineExprKind::Add) {
    accumulate(sum, factor, binary.getLHS(), iteration);
    accumulate(sum, factor, binary.getRHS(), iteration);
  } else {
    const int64_t multiplier = cast<AffineConstantExpr>(binary.getRHS()).getValue();
    accumulate(sum, factor * multiplier, binary.getLHS(), iteration);
  }
}

Position iterationAt(linalg::LinalgOp op, const Position &result, const Position &terms) {
  const AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  Position iteration;
  auto term = terms.begin();
  for (unsigned loop = 0; loop < map.getNumDims(); ++loop) {
    const std::optional<unsigned> axis =
        map.getResultPosition(getAffineDimExpr(loop, op.getContext()));
    iteration.push_back(axis ? result[*axis] : *term++);
  }
  return iteration;
}

Position operandAt(linalg::LinalgOp op, OpOperand *operand, const Position &iteration) {
  Position position;
  for (AffineExpr expr : op.getMatchingIndexingMap(operand).getResults())
    accumulate(position.emplace_back(), 1, expr, iteration);
  return position;
}

std::pair<Position, SmallVector<Bound>> sourceAt(tensor::InsertSliceOp op, Position result) {
  SmallVector<Bound> bounds;
  for (auto [index, offset, size, whole] :
       llvm::zip_equal(result, offsetsOf(op).extents(), extentsOf(op.getSource()).extents(),
                       extentsOf(op.getResult()).extents())) {
    index.offset -= offset;
    if (!core::surelyEqual(size, whole))
      bounds.push_back({index, size});
    if (core::areIdentical(size, 1))
      index = {};
  }
  return {result, bounds};
}

Position sourceAt(tensor::ExtractSliceOp op, const Position &result) {
  Position source;
  for (auto [index, offset, step] :
       llvm::zip_equal(result, offsetsOf(op).extents(), op.getStaticStrides()))
    source.emplace_back(LinearIndex{offset, {}}).add(index, step);
  return source;
}

OpOperand *viewedBy(Value tensor) {
  if (auto slice = tensor.getDefiningOp<tensor::ExtractSliceOp>())
    return &slice.getSourceMutable();
  auto view = tensor.getDefiningOp<linalg::GenericOp>();
  auto copied = view ? dyn_cast<BlockArgument>(view.getBody()->getTerminator()->getOperand(0))
                     : BlockArgument();
  return copied ? view.getMatchingOpOperand(copied) : nullptr;
}

std::optional<std::pair<Value, Position>> viewAt(Value tensor, const Position &position) {
  OpOperand *source = viewedBy(tensor);
  if (!source)
    return std::nullopt;
  auto slice = dyn_cast<tensor::ExtractSliceOp>(source->getOwner());
  return {{source->get(),
           slice ? sourceAt(slice, position)
                 : operandAt(cast<linalg::LinalgOp>(source->getOwner()), source, position)}};
}

Shape offsetsOf(OffsetSizeAndStrideOpInterface slice) {
  return kernel::extentsOf(slice.getMixedOffsets());
}

Shape loopExtentsOf(linalg::LinalgOp op) {
  Shape extents = core::repeated(0, op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    const Shape shape = extentsOf(operand.get());
    for (auto [axis, index] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (const auto loop = dyn_cast<AffineDimExpr>(index))
        extents.set(loop.getPosition(), shape.extent(axis));
  }
  return extents;
}

Shape reducedExtentsOf(linalg::LinalgOp op) {
  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  return reduced.empty() ? Shape()
                         : core::pick(loopExtentsOf(op), {reduced.begin(), reduced.end()});
}

static int64_t instructionsOf(Operation *op) {
  if (isa<arith::ConstantOp, arith::IndexCastOp, kernel::ExtentOp, linalg::IndexOp>(op))
    return 0;
  if (isa<arith::DivFOp, math::SqrtOp, tensor::ExtractOp>(op))
    return 8;
  // As many as `tnp-expand-half-floats` makes of a conversion.
  if (isa<arith::ExtFOp>(op) && op->getOperand(0).getType().getIntOrFloatBitWidth() == 16)
    return op->getOperand(0).getType().isBF16() ? 3 : 2;
  if (isa<arith::TruncFOp>(op) && op->getResult(0).getType().getIntOrFloatBitWidth() == 16)
    return op->getResult(0).getType().isBF16() ? 10 : 2;
  const bool isOneInstruction = isa<math::AbsFOp, math::CopySignOp, math::FmaOp, math::FloorOp,
                                    math::CeilOp, math::TruncOp, math::RoundEvenOp>(op);
  const bool isSlow = isa<ordered::ApplyOp, arith::RemFOp, arith::DivSIOp, arith::DivUIOp,
                          arith::RemSIOp, arith::RemUIOp>(op) ||
                      (isa_and_present<math::MathDialect>(op->getDialect()) && !isOneInstruction);
  return isSlow ? 24 : 1;
}

int64_t instructionsPerPoint(Operation *op) {
  if (isa<tensor::InsertSliceOp>(op))
    return 1;
  if (isa<tensor::ExtractSliceOp>(op))
    return 0;
  int64_t total = 0;
  for (Operation &inner : op->getRegion(0).front().without_terminator())
    total += instructionsOf(&inner);
  return total;
}

} // namespace tnp::codegen
