// Folds that are exact for every input: NaN, infinities and the sign of zero included.
//
// Arithmetic on constants is left to LLVM, so that it is defined in one place, by its lowering.
#include "Core/Conditions.h"
#include "NDArray/IR/NDArray.h"

using namespace mlir;

namespace tnp::nd {

/// Whether `constant` is `value` in its own type, bit for bit. A complex one is never an
/// identity, since its zero part meets infinities.
static bool isExactly(Attribute constant, double value) {
  auto typed = dyn_cast_if_present<TypedAttr>(constant);
  return typed && !isa<ComplexType>(typed.getType()) &&
         typed == attributeOf(typed.getContext(), value, dtypeOf(typed.getType()));
}

/// The other operand, if one is `identity`.
template <class Op>
static OpFoldResult foldIdentity(Op op, typename Op::FoldAdaptor constants, double identity) {
  if (isExactly(constants.getRhs(), identity))
    return op.getLhs();
  return isExactly(constants.getLhs(), identity) ? op.getRhs() : Value();
}

// Adding +0.0 would turn -0.0 into +0.0.
OpFoldResult AddOp::fold(FoldAdaptor adaptor) { return foldIdentity(*this, adaptor, -0.0); }
OpFoldResult MultiplyOp::fold(FoldAdaptor adaptor) { return foldIdentity(*this, adaptor, 1); }

OpFoldResult SubtractOp::fold(FoldAdaptor adaptor) {
  return isExactly(adaptor.getRhs(), 0) ? getLhs() : Value();
}

OpFoldResult DivideOp::fold(FoldAdaptor adaptor) {
  return isExactly(adaptor.getRhs(), 1) ? getLhs() : Value();
}

OpFoldResult NegativeOp::fold(FoldAdaptor) {
  auto inner = getInput().getDefiningOp<NegativeOp>();
  return inner ? inner.getInput() : Value();
}

OpFoldResult SelectOp::fold(FoldAdaptor adaptor) {
  if (auto condition = dyn_cast_if_present<BoolAttr>(adaptor.getCondition()))
    return condition.getValue() ? getOnTrue() : getOnFalse();
  return getOnTrue() == getOnFalse() ? getOnTrue() : Value();
}

OpFoldResult ConvertOp::fold(FoldAdaptor adaptor) {
  if (adaptor.getInput())
    return attributeOf(getContext(), scalarOf(adaptor.getInput()), specOf(*this).dtype);
  return getInput().getType() == getType() ? getInput() : Value();
}

OpFoldResult CopyOp::fold(FoldAdaptor) { return getInput(); }

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

OpFoldResult ExtentOp::fold(FoldAdaptor) {
  const std::optional<int64_t> number = core::staticValueOf(getExtent());
  return number ? attributeOf(getContext(), *number, int64) : nullptr;
}

/// What all views share: that of a constant is the constant, and one that moves nothing is its
/// operand. A view of another of its kind absorbs it, once `merge` has mended its attributes.
template <class Op>
static OpFoldResult foldView(Op op, Attribute constant, bool keepsOrder, const auto &merge) {
  if (constant)
    return constant;
  if (keepsOrder && op.getInput().getType() == op.getType())
    return op.getInput();
  auto inner = op.getInput().template getDefiningOp<Op>();
  if (!inner)
    return {};
  merge(inner);
  op.getInputMutable().assign(inner.getInput());
  return op.getResult();
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  return foldView(*this, adaptor.getInput(), true, [&](BroadcastOp inner) {
    setAxes(core::pick(dimsOf(getAxes()), dimsOf(inner.getAxes())));
  });
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  return foldView(*this, adaptor.getInput(), true, [](ReshapeOp) {});
}

OpFoldResult TransposeOp::fold(FoldAdaptor adaptor) {
  const bool keepsOrder = llvm::is_sorted(getPermutation());
  return foldView(*this, adaptor.getInput(), keepsOrder, [&](TransposeOp inner) {
    setPermutation(core::pick(dimsOf(inner.getPermutation()), dimsOf(getPermutation())));
  });
}

static bool allForward(ArrayRef<int64_t> steps) {
  return llvm::all_of(steps, [](int64_t step) { return step > 0; });
}

OpFoldResult SliceOp::fold(FoldAdaptor adaptor) {
  return foldView(*this, adaptor.getInput(), allForward(getSteps()), [&](SliceOp inner) {
    core::Dims starts, steps;
    for (auto [extent, start, step, innerStart, innerStep] :
         llvm::zip_equal(shapeOf(getType()).extents(), getStarts().extents(), getSteps(),
                         inner.getStarts().extents(), inner.getSteps())) {
      // Where they are never used, a start and a step can be large enough to overflow.
      starts.push_back(core::surelyEqual(extent, 0) ? 0 : innerStart + start * innerStep);
      int64_t both = 0;
      const bool isUnused =
          core::surely(core::isAtMost(extent, 1)) || llvm::MulOverflow(step, innerStep, both);
      steps.push_back(isUnused ? 1 : both);
    }
    setStarts(starts);
    setSteps(steps);
  });
}

OpFoldResult PadOp::fold(FoldAdaptor adaptor) {
  if (isExactly(adaptor.getInput(), 0))
    return adaptor.getInput();
  return allForward(getSteps()) && getInput().getType() == getType() ? getInput() : Value();
}

} // namespace tnp::nd
