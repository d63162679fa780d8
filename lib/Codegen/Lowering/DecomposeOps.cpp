// Rewrites the ops that have no lowering of their own in terms of those that do.
#include "Codegen/Lowering/DecomposeOps.h"

#include "Codegen/Passes.h"
#include "Core/Conditions.h"
#include "Core/Decompose.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_DECOMPOSEOPSPASS
#include "Codegen/Passes.h.inc"

namespace {

bool isSpreadingPad(Operation *op) {
  auto pad = dyn_cast<nd::PadOp>(op);
  return pad && !core::surelyEmpty(nd::shapeOf(pad.getInput())) &&
         !llvm::all_of(pad.getSteps(), [](int64_t step) { return step == 1; });
}

/// `x`, with the zeros that `pad` puts between its elements, and in their order. Then `pad` has
/// only its edges left to do.
nd::Tensor spread(nd::Tensor x, core::Pad &pad) {
  for (const int64_t axis : llvm::seq(x.rank())) {
    const Extent count = x.extent(axis);
    const int64_t step = std::exchange(pad.steps[axis], 1), gap = std::abs(step);
    if (core::areIdentical(count, 1))
      continue;
    if (step < 0) {
      x = x.slice(axis, count - 1, count, -1);
      pad.starts.set(axis, pad.starts.extent(axis) + (count - 1) * step);
    }
    if (gap == 1)
      continue;
    // Each element gets a new axis, on which zeros follow it. Merging that axis gives, for a gap of
    // 3, `a 0 0 b 0 0`, and the slice drops the zeros after the last element.
    Shape split = x.shape(), joined = x.shape();
    split.insert(axis + 1, 1);
    x = x.reshape(split);
    split.set(axis + 1, gap);
    joined.set(axis, count * gap);
    x = x.apply(core::Pad{split, core::repeated(0, x.rank()), core::repeated(1, x.rank())})
            .reshape(joined)
            .slice(axis, 0, max((count - 1) * gap + 1, 0));
  }
  return x;
}

void decompose(nd::PrimitiveOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  const auto apply = [&](const core::Primitive &primitive, auto... operands) {
    return nd::createOp(b, primitive, {operands...});
  };
  if (isSpreadingPad(op)) {
    auto pad = nd::primitiveOf<core::Pad>(op);
    const Value dense = spread({b, op->getOperand(0)}, pad).value();
    IRRewriter(op).replaceOp(op, apply(pad, dense));
  } else if (op->getNumOperands() > 0)
    if (const std::optional<Value> parts =
            core::decompose<Value>(op.getPrimitive(), nd::specOf(op->getResult(0)).dtype,
                                   op->getOperand(0), op->getOperands().back(), apply))
      IRRewriter(op).replaceOp(op, *parts);
}

struct DecomposeOpsPass : impl::DecomposeOpsPassBase<DecomposeOpsPass> {
  void runOnOperation() override { getOperation().walk(decompose); }
};

} // namespace

bool needsDecomposing(nd::PrimitiveOp op) {
  // A dry run, so that there is no second list of what decomposes.
  const auto ignore = [](const core::Primitive &, auto...) { return 0; };
  return isSpreadingPad(op) ||
         core::decompose(op.getPrimitive(), nd::specOf(op->getResult(0)).dtype, 0, 0, ignore);
}

} // namespace tnp::codegen
