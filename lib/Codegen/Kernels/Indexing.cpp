// Composes linalg's indexing maps with linear positions.
#include "Codegen/Kernels/Indexing.h"

#include "Ordered/Ordered.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace tnp::codegen {

static bool isLinear(AffineMap map) {
  return map.getNumSymbols() == 0 && llvm::all_of(map.getResults(), [](AffineExpr expr) {
           const auto divides = [](AffineExpr part) {
             return isa<AffineBinaryOpExpr>(part) && part.getKind() != AffineExprKind::Add &&
                            part.getKind() != AffineExprKind::Mul
                        ? WalkResult::interrupt()
                        : WalkResult::advance();
           };
           return expr.isPureAffine() && !expr.walk(divides).wasInterrupted();
         });
}

LogicalResult verifyFusible(linalg::LinalgOp op) {
  if (!isa<linalg::GenericOp, linalg::ReduceOp, linalg::ContractOp>(op) ||
      !op.hasPureTensorSemantics())
    return op.emitOpError("must be a generic, a reduce or a contract, on tensors");
  if (!llvm::all_of(op.getIndexingMapsArray(), isLinear))
    return op.emitOpError("must have linear indexing maps");
  if (isa<linalg::GenericOp>(op) &&
      (op.getNumDpsInits() != 1 || !op.getIndexingMapsArray().back().isIdentity() ||
       op.payloadUsesValueFromOperand(op.getDpsInitOperand(0))))
    return op.emitOpError("must write each element of one new result");
  return success();
}

/// Adds `factor` times the value of `expr` at `iteration` to `sum`.
static void accumulate(LinearIndex &sum, int64_t factor, AffineExpr expr,
                       const Position &iteration) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    sum.offset += factor * constant.getValue();
  } else if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
    const LinearIndex &index = iteration[dim.getPosition()];
    sum.offset += factor * index.offset;
    for (auto [loop, step] : index.steps)
      sum.steps[loop] += factor * step;
    std::erase_if(sum.steps, [](const auto &entry) { return entry.second == 0; });
  } else if (auto binary = cast<AffineBinaryOpExpr>(expr); expr.getKind() == AffineExprKind::Add) {
    accumulate(sum, factor, binary.getLHS(), iteration);
    accumulate(sum, factor, binary.getRHS(), iteration);
  } else {
    const int64_t multiplier = cast<AffineConstantExpr>(binary.getRHS()).getValue();
    accumulate(sum, factor * multiplier, binary.getLHS(), iteration);
  }
}

Position iterationAt(linalg::LinalgOp op, const Position &result,
                     function_ref<LinearIndex(unsigned loop)> newLoop) {
  const AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  Position iteration;
  for (unsigned loop = 0; loop < map.getNumDims(); ++loop) {
    const std::optional<unsigned> axis =
        map.getResultPosition(getAffineDimExpr(loop, op.getContext()));
    iteration.push_back(axis ? result[*axis] : newLoop(loop));
  }
  return iteration;
}

Position operandAt(linalg::LinalgOp op, OpOperand *operand, const Position &iteration) {
  Position position;
  for (AffineExpr expr : op.getMatchingIndexingMap(operand).getResults())
    accumulate(position.emplace_back(), 1, expr, iteration);
  return position;
}

static int64_t instructionsOf(Operation *op) {
  if (isa<arith::ConstantOp, arith::IndexCastOp, linalg::IndexOp>(op))
    return 0;
  if (isa<arith::DivFOp, math::SqrtOp, tensor::ExtractOp>(op))
    return 8;
  const bool isOneInstruction = isa<math::AbsFOp, math::CopySignOp, math::FmaOp, math::FloorOp,
                                    math::CeilOp, math::TruncOp, math::RoundEvenOp>(op);
  const bool isSlow = isa<ordered::ApplyOp, arith::RemFOp, arith::DivSIOp, arith::DivUIOp,
                          arith::RemSIOp, arith::RemUIOp>(op) ||
                      (isa_and_present<math::MathDialect>(op->getDialect()) && !isOneInstruction);
  return isSlow ? 24 : 1;
}

int64_t instructionsPerPoint(Operation *op) {
  int64_t total = 0;
  for (Operation &inner : op->getRegion(0).front().without_terminator())
    total += instructionsOf(&inner);
  return total;
}

} // namespace tnp::codegen
