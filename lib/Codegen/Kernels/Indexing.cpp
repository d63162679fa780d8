// Composes linalg's indexing maps with linear positions.
#include "Codegen/Kernels/Indexing.h"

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
    const int64_t first = step * counters(loop).begin, last = step * (counters(loop).end - 1);
    values = {values.begin + std::min(first, last), values.end + std::max(first, last)};
  }
  return values;
}

Interval Bound::counters() const {
  const int64_t step = index.steps.begin()->second;
  const int64_t low = -index.offset, high = size - 1 - index.offset;
  return {llvm::divideCeilSigned(step > 0 ? low : high, step),
          llvm::divideFloorSigned(step > 0 ? high : low, step) + 1};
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
  for (auto [index, offset, size, whole] : llvm::zip_equal(
           result, op.getStaticOffsets(), op.getStaticSizes(), op.getType().getShape())) {
    index.offset -= offset;
    if (size < whole)
      bounds.push_back({index, size});
    if (size == 1)
      index = {};
  }
  return {result, bounds};
}

SmallVector<int64_t> reducedExtentsOf(linalg::LinalgOp op) {
  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  if (reduced.empty())
    return {};
  const SmallVector<int64_t> extents = op.getStaticLoopRanges();
  return llvm::map_to_vector(reduced, [&](unsigned loop) { return extents[loop]; });
}

static int64_t instructionsOf(Operation *op) {
  if (isa<arith::ConstantOp, arith::IndexCastOp, linalg::IndexOp>(op))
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
  int64_t total = 0;
  for (Operation &inner : op->getRegion(0).front().without_terminator())
    total += instructionsOf(&inner);
  return total;
}

} // namespace tnp::codegen
