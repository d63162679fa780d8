// Run-time extents, as tensors that are computed from the shapes of the function's arguments.
// They use only the ops that StableHLO's shape refinement can evaluate.
#include "Codegen/StableHLO/Translations.h"

#include "Core/Text.h"

using namespace mlir;

namespace tnp::hlo {

static Tensor valueOfOpen(ImplicitLocOpBuilder &b, const core::Atom &symbol) {
  for (const Value argument :
       b.getInsertionBlock()->getParent()->getParentOfType<func::FuncOp>().getArguments())
    for (auto [axis, extent] : llvm::enumerate(nd::shapeOf(argument).extents()))
      if (core::asAtom(extent) == &symbol)
        return make("get_dimension_size", {{}, int32}, {{b, argument}},
                    {{"dimension", b.getI64IntegerAttr(static_cast<int64_t>(axis))}})
            .convert(int64);
  core::fail<Error>("StableHLO needs each open extent to be that of an argument's axis, but ",
                    core::spell(core::extentOf(symbol)), " is none");
}

/// Rounded down, or 0 if `divisor` is.
static Tensor quotient(Tensor dividend, Tensor divisor) {
  const Tensor isZero = divisor == 0, nonzero = select(isZero, 1, divisor);
  const Tensor rest =
      make("remainder", {make("remainder", {dividend, nonzero}) + nonzero, nonzero});
  return select(isZero, 0, make("divide", {dividend - rest, nonzero}));
}

static Tensor valueOf(ImplicitLocOpBuilder &b, const core::Atom &atom) {
  if (atom.isSymbol())
    return valueOfOpen(b, atom);
  const Tensor operand = nd::extentValue(b, atom.operand);
  if (atom.kind == core::Atom::Kind::Quotient)
    return quotient(operand, nd::extentValue(b, atom.divisor));
  if (atom.kind == core::Atom::Kind::Positive)
    return make("maximum", {operand, operand.filledWith(0)});
  const Tensor capped = make("minimum", {operand, nd::extentValue(b, atom.highest)});
  return make("maximum", {capped, nd::extentValue(b, atom.lowest)});
}

Tensor valueOf(ImplicitLocOpBuilder &b, Extent extent) {
  const int64_t constant = core::constantOf(extent);
  Tensor sum = constant != 0 || extent.is_static() ? nd::extentValue(b, constant) : Tensor();
  for (const core::Term &term : core::termsOf(extent)) {
    Tensor product = term.coefficient != 1 ? nd::extentValue(b, term.coefficient) : Tensor();
    for (const core::Atom *factor : term.factors)
      product = product ? product * valueOf(b, *factor) : valueOf(b, *factor);
    sum = sum + product;
  }
  return sum;
}

Tensor vectorOf(ImplicitLocOpBuilder &b, const Shape &extents) {
  const auto parts = llvm::map_to_vector<4>(
      extents.extents(), [&](Extent extent) { return nd::extentValue(b, extent).reshape(1); });
  return parts[0].apply(core::Concat{0}, ArrayRef(parts).drop_front());
}

} // namespace tnp::hlo
