// Stacks and pads the types of residuals.
#include "NDArray/Transforms/Residuals.h"

#include "NDArray/IR/Scopes.h"

using namespace mlir;

namespace tnp::nd {

std::optional<Spec> residualOf(Spec spec, ControlOp op) {
  // A loop that is known to have no iterations still needs a row for its body to be valid.
  if (isa<ForOp>(op))
    spec.shape.insert(0, numberOf(op) == 0 ? 1 : numberOf(op));
  auto scope = dyn_cast<WithExtentsOp>(*op);
  if (!scope)
    return spec;
  const Symbols bound = symbolsBoundBy(scope);
  for (const size_t axis : llvm::seq(spec.shape.size())) {
    if (!mentions(spec.shape.extent(axis), bound))
      continue;
    const std::optional<Extent> most = core::upperBoundOf(spec.shape.extent(axis));
    if (!most)
      return std::nullopt;
    spec.shape.set(axis, *most);
  }
  return spec;
}

Tensor padResidual(Tensor x, ControlOp op) {
  const Shape shape = residualOf(specOf(x.value()), op).value().shape;
  return shape == x.shape()
             ? x
             : x.apply(core::Pad{shape, core::repeated(0, x.rank()), core::repeated(1, x.rank())});
}

Tensor unpadResidual(Tensor padded, const Shape &shape) {
  const int64_t rank = padded.rank();
  return shape == padded.shape() ? padded
                                 : padded.apply(core::StridedSlice{shape, core::repeated(0, rank),
                                                                   core::repeated(1, rank)});
}

} // namespace tnp::nd
