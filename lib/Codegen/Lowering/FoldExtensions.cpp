// Lets a contraction read 16-bit floats as they are, where the lowering has extended them first.
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Lowering/LinalgBuilder.h"
#include "Codegen/Passes.h"
#include "Core/Assert.h"
#include "NDArray/IR/Types.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_FOLDEXTENSIONSPASS
#include "Codegen/Passes.h.inc"

namespace {

/// An operand of a contraction that is an `arith.extf` of a tensor, or a view of such.
struct Extension {
  Value source;
  /// From the operand back to the extension.
  SmallVector<Operation *> ops;
};

/// The tensor that `any` extends element by element, or null.
Value extendedBy(Operation *any) {
  auto op = dyn_cast<linalg::GenericOp>(any);
  if (!op)
    return nullptr;
  auto extension = op.getBody()->getTerminator()->getOperand(0).getDefiningOp<arith::ExtFOp>();
  auto element = extension ? dyn_cast<BlockArgument>(extension.getIn()) : BlockArgument();
  OpOperand *source = element ? op.getMatchingOpOperand(element) : nullptr;
  return source && op.getMatchingIndexingMap(source).isIdentity() ? source->get() : Value();
}

/// It looks no further than `block`: what has been hoisted out of a loop stays there.
std::optional<Extension> findExtension(Value operand, Block *block) {
  Extension found;
  for (Operation *op = operand.getDefiningOp(); op && op->getBlock() == block;) {
    found.ops.push_back(op);
    found.source = extendedBy(op);
    if (found.source)
      return found;
    OpOperand *viewed = viewedBy(op->getResult(0));
    op = viewed ? viewed->get().getDefiningOp() : nullptr;
  }
  return std::nullopt;
}

/// Repeats the views of `extension` on its source.
Value withoutExtending(const Extension &extension) {
  TNP_ASSERT(extendedBy(extension.ops.back()) == extension.source,
             "the views end at the extension");
  Value narrow = extension.source;
  for (Operation *view : llvm::drop_begin(llvm::reverse(extension.ops))) {
    ImplicitLocOpBuilder b(view->getLoc(), view);
    const Shape shape = extentsOf(view->getResult(0));
    if (auto slice = dyn_cast<tensor::ExtractSliceOp>(view))
      narrow = LinalgBuilder(b).slice(
          narrow, {shape, offsetsOf(slice), nd::dimsOf(slice.getStaticStrides())});
    else
      narrow = LinalgBuilder(b).view(
          shape, narrow,
          cast<linalg::GenericOp>(view).getMatchingIndexingMap(viewedBy(view->getResult(0))));
  }
  return narrow;
}

void foldExtensions(linalg::ContractOp op) {
  const std::optional<Extension> lhs = findExtension(op.getInputs()[0], op->getBlock()),
                                 rhs = findExtension(op.getInputs()[1], op->getBlock());
  if (!lhs || !rhs)
    return;
  // These are the products that matrix units offer.
  const Type half = getElementTypeOrSelf(lhs->source);
  if (!isa<Float16Type, BFloat16Type>(half) || getElementTypeOrSelf(rhs->source) != half ||
      !getElementTypeOrSelf(op.getResult(0)).isF32())
    return;

  const SmallVector<Value> operands{withoutExtending(*lhs), withoutExtending(*rhs)};
  IRRewriter(op).replaceOpWithNewOp<linalg::ContractOp>(op, op->getResultTypes(), operands,
                                                        op.getOutputs(), op.getIndexingMaps());
  // The two operands may share ops. Going backwards, each loses its users before its own turn.
  SmallVector<Operation *> unused(lhs->ops.begin(), lhs->ops.end());
  llvm::append_range(unused, rhs->ops);
  llvm::sort(unused, [](Operation *a, Operation *b) { return b->isBeforeInBlock(a); });
  unused.erase(llvm::unique(unused), unused.end());
  for (Operation *each : unused)
    if (each->use_empty())
      each->erase();
}

struct FoldExtensionsPass : impl::FoldExtensionsPassBase<FoldExtensionsPass> {
  void runOnOperation() override { getOperation().walk(foldExtensions); }
};

} // namespace
} // namespace tnp::codegen
