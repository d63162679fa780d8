// Nothing depends on the place of an empty window, so these proofs assume that it has elements.
#include "Codegen/Lowering/Windows.h"

#include "Core/Conditions.h"
#include "Core/Shapes.h"
#include "Core/Starts.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {

Extent unlessEmpty(Extent extent, const Shape &shape) {
  if (extent.is_static())
    return extent;
  const Shape::Extents positive = shape.extents();
  return core::substitute(extent, [&](const core::Atom &atom) -> std::optional<Extent> {
    if (llvm::none_of(positive, [&](Extent each) { return core::asAtom(each) == &atom; }))
      return std::nullopt;
    if (atom.kind == core::Atom::Kind::Positive)
      return atom.operand;
    if (atom.kind == core::Atom::Kind::Clamped && surely(core::isAtMost(atom.lowest, 0)))
      return min(atom.operand, atom.highest);
    return std::nullopt;
  });
}

Extent clampedStart(Extent start, const Shape &whole, const Shape &window, int64_t axis) {
  const Extent extent = whole.extent(axis), last = extent - window.extent(axis);
  if (start.is_static() && extent.is_static() && last.is_static())
    return core::clampStart(start.value(), extent.value(), last.value());
  // Further out than this, all starts clamp alike, and sums of them cannot overflow.
  if (start.is_static())
    start = std::clamp(start.value(), -core::kMaxExtent, core::kMaxExtent);
  // The window fits, so `last` is not negative.
  const auto holds = [&](Extent a, Extent b) {
    return surely(core::isAtMost(a, b)) || surely(core::isAtMost(last, b - a)) ||
           surely(core::isAtMost(0, unlessEmpty(b - a, window)));
  };
  if (!holds(0, start))
    start = max(core::ifNegative(start, start + extent, start), 0);
  return holds(start, last) ? start : min(start, last);
}

bool isPositiveAt(Extent places, Operation *op, const Shape &shape) {
  Shape positive = core::concat(shape, 1);
  for (auto loop = op->getParentOfType<scf::ForOp>(); loop;
       loop = loop->getParentOfType<scf::ForOp>())
    positive.push_back(kernel::extentOf(loop.getUpperBound()));
  return llvm::any_of(positive.extents(), [&](Extent known) {
    return surely(core::isAtMost(known, places)) ||
           surely(core::isAtMost(0, unlessEmpty(places - known, positive)));
  });
}

} // namespace tnp::codegen
