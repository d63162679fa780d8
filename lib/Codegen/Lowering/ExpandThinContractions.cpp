// Rewrites thin matrix products as a multiply and a sum.
#include "Codegen/Expr.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPANDTHINCONTRACTIONSPASS
#include "Codegen/Passes.h.inc"

/// With no more terms than this, writing out a register tile costs more than computing it.
constexpr int64_t kMostTerms = 4;

static bool isThin(linalg::ContractOp op) {
  if (!op.hasPureTensorSemantics() || cast<linalg::LinalgOp>(*op).hasDynamicShape())
    return false;
  const SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  const SmallVector<int64_t> extents = cast<linalg::LinalgOp>(*op).getStaticLoopRanges();
  const auto extentMissingFrom = [&](AffineMap map) {
    double extent = 1;
    for (auto [loop, loopExtent] : llvm::enumerate(extents))
      extent *= map.isFunctionOfDim(loop) ? 1 : static_cast<double>(loopExtent);
    return extent;
  };
  return extentMissingFrom(maps[0]) == 1 || extentMissingFrom(maps[1]) == 1 ||
         extentMissingFrom(maps[2]) <= kMostTerms;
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
  const SmallVector<int64_t> extents = structured.getStaticLoopRanges();
  const Value empty = tensor::EmptyOp::create(b, extents, getElementTypeOrSelf(op.getResult(0)));
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.back() = b.getMultiDimIdentityMap(extents.size());
  const SmallVector iterators(extents.size(), utils::IteratorType::parallel);
  auto products = linalg::GenericOp::create(b, empty.getType(), op.getInputs(), empty, maps,
                                            iterators, body(&Expr::operator*));

  SmallVector<unsigned> summed;
  structured.getReductionDims(summed);
  op->replaceAllUsesWith(linalg::ReduceOp::create(b, products.getResults(), op.getOutputs(),
                                                  llvm::to_vector_of<int64_t>(summed),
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
