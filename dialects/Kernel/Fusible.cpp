// Recognizes the forms of linalg ops that kernels rely on.
#include "Kernel/Fusible.h"

#include "Kernel/Symbols.h"
#include "NDArray/IR/Types.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tnp::kernel {

/// Linear maps compose, so any chain of them leaves an offset and a stride for each loop.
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

/// Whether the offsets and sizes of `slice` are extents, and the sizes those of `part`.
static bool isSliceOfExtents(OffsetSizeAndStrideOpInterface slice, Type part, Type whole) {
  const auto isExtent = [](OpFoldResult number) {
    return isa<Attribute>(number) || cast<Value>(number).getDefiningOp<ExtentOp>();
  };
  return nd::hasExtents(part) && nd::hasExtents(whole) && slice.getStrides().empty() &&
         llvm::all_of(slice.getMixedOffsets(), isExtent) &&
         llvm::all_of(slice.getMixedSizes(), isExtent) &&
         core::areIdentical(extentsOf(slice.getMixedSizes()), nd::shapeOf(part));
}

LogicalResult verifyFusible(Operation *fusible) {
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(fusible)) {
    if (!insert.hasUnitStride() ||
        !isSliceOfExtents(insert, insert.getSourceType(), insert.getType()))
      return insert.emitOpError("must insert a dense slice of full rank, whose bounds are extents");
    return success();
  }
  if (auto extract = dyn_cast<tensor::ExtractSliceOp>(fusible)) {
    if (!isSliceOfExtents(extract, extract.getType(), extract.getSourceType()))
      return extract.emitOpError("must take a slice of full rank, whose bounds are extents");
    return success();
  }
  auto op = cast<linalg::LinalgOp>(fusible);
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

bool reducesInLoop(Operation *op) {
  auto reduce = dyn_cast<linalg::ReduceOp>(op);
  if (!reduce)
    return false;
  const auto terms = cast<ShapedType>(reduce.getInputs().front().getType());
  int64_t count = 1;
  return llvm::any_of(reduce.getDimensions(), [&](int64_t axis) {
    return terms.isDynamicDim(axis) || (count *= terms.getDimSize(axis)) > kMaxUnrolledIterations;
  });
}

TypedAttr fillOf(Value tensor) {
  auto fill = tensor.getDefiningOp<linalg::GenericOp>();
  auto constant =
      fill ? fill.getBody()->getTerminator()->getOperand(0).getDefiningOp<arith::ConstantOp>()
           : nullptr;
  return constant ? constant.getValue() : nullptr;
}

bool collectTerms(Value index, SmallVectorImpl<Value> &terms) {
  if (isa<BlockArgument>(index) || matchPattern(index, m_Op<linalg::IndexOp>()) ||
      matchPattern(index, m_Constant()) || matchPattern(index, m_Op<ExtentOp>()) ||
      matchPattern(index, m_Op<arith::MulIOp>(m_Op<linalg::IndexOp>(), m_Constant()))) {
    terms.push_back(index);
    return true;
  }
  Operation *op = index.getDefiningOp();
  return isa<arith::AddIOp, arith::IndexCastOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value part) { return collectTerms(part, terms); });
}

} // namespace tnp::kernel
