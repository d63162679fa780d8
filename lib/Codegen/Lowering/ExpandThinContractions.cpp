// Rewrites thin matrix products as a multiply and a sum.
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Expr.h"
#include "Codegen/Passes.h"
#include "NDArray/IR/Types.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPANDTHINCONTRACTIONSPASS
#include "Codegen/Passes.h.inc"

/// With no more terms than this, writing out a register tile costs more than computing it. With no
/// more columns, most of its lanes would be empty.
constexpr int64_t kMaxTerms = 4, kMaxColumns = 4;
/// Up to 8 by 8 by 8, packing takes longer than multiplying.
constexpr double kMaxProducts = 512;

static bool isThin(linalg::ContractOp op) {
  if (!llvm::all_of(op->getOperandTypes(), nd::hasExtents))
    return false;
  // One of mixed precision is what `tnp-fold-extensions` has made for a matrix unit.
  if (!llvm::all_equal(llvm::map_range(op->getOperandTypes(),
                                       [](Type type) { return getElementTypeOrSelf(type); })))
    return false;
  const SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  const SmallVector<int64_t> extents = estimatedShapeOf(loopExtentsOf(op));
  const auto extentMissingFrom = [&](AffineMap map) {
    double extent = 1;
    for (auto [loop, loopExtent] : llvm::enumerate(extents))
      extent *= map.isFunctionOfDim(loop) ? 1 : static_cast<double>(loopExtent);
    return extent;
  };
  // The rows are the loops that the right operand lacks, and so on. Batch loops count for nothing.
  const double rows = extentMissingFrom(maps[1]), columns = extentMissingFrom(maps[0]),
               terms = extentMissingFrom(maps[2]);
  return rows == 1 || columns <= kMaxColumns || terms <= kMaxTerms ||
         rows * columns * terms <= kMaxProducts;
}

/// The order of the loops in the tensor of products. The summed ones come first if they do so in
/// the larger operand, which is where fusion looks for a reduction's rows.
static SmallVector<unsigned> orderOf(linalg::LinalgOp op) {
  OpOperand *larger = *llvm::max_element(op.getDpsInputOperands(), [](OpOperand *a, OpOperand *b) {
    return bytesOf(a->get().getType()) < bytesOf(b->get().getType());
  });
  SmallVector<unsigned> kept, summed;
  op.getReductionDims(summed);
  for (const AffineExpr loop : op.getIndexingMapsArray().back().getResults())
    kept.push_back(cast<AffineDimExpr>(loop).getPosition());
  const AffineMap map = op.getMatchingIndexingMap(larger);
  if (map.getNumResults() > 0 && llvm::is_contained(summed, map.getDimPosition(0)))
    std::swap(kept, summed);
  kept.append(summed);
  return kept;
}

static void expand(linalg::ContractOp op) {
  auto structured = cast<linalg::LinalgOp>(*op);
  const auto body = [](Expr (Expr::*combine)(Expr) const) {
    return [=](OpBuilder &nested, Location location, ValueRange in) {
      ImplicitLocOpBuilder b(location, nested);
      linalg::YieldOp::create(b, Value((Expr(b, in[0]).*combine)(Expr(b, in[1]))));
    };
  };

  ImplicitLocOpBuilder b(op.getLoc(), op);
  const SmallVector<unsigned> loops = orderOf(structured);
  const AffineMap order = AffineMap::getPermutationMap(loops, b.getContext());
  const Shape extents = core::pick(loopExtentsOf(structured), {loops.begin(), loops.end()});
  const Value empty = createEmpty(b, extents, getElementTypeOrSelf(op.getResult(0)));
  // The contraction's maps, in terms of the axes of the tensor of products.
  auto maps = llvm::map_to_vector(op.getIndexingMapsArray(), [&](AffineMap map) {
    return map.compose(inversePermutation(order));
  });
  const auto summed = llvm::filter_to_vector(llvm::seq(std::ssize(extents)), [&](int64_t loop) {
    return !maps.back().isFunctionOfDim(loop);
  });
  maps.back() = b.getMultiDimIdentityMap(extents.size());
  const SmallVector iterators(extents.size(), utils::IteratorType::parallel);
  auto products = linalg::GenericOp::create(b, empty.getType(), op.getInputs(), empty, maps,
                                            iterators, body(&Expr::operator*));

  op->replaceAllUsesWith(linalg::ReduceOp::create(b, products.getResults(), op.getOutputs(), summed,
                                                  body(&Expr::operator+)));
  op.erase();
}

namespace {
struct ExpandThinContractionsPass
    : impl::ExpandThinContractionsPassBase<ExpandThinContractionsPass> {
  void runOnOperation() override {
    getOperation().walk([](linalg::ContractOp op) {
      if (isThin(op))
        expand(op);
    });
  }
};
} // namespace
} // namespace tnp::codegen
