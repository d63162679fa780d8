// Follows a factor back to a length, and carries that length's components forward in its place.
#include "NDArray/Transforms/Squares.h"

#include "Core/RuleOps.h"

using namespace mlir;

namespace tnp::nd {
namespace {

/// How many ops may lie between a length and its square. Indexing and scaling take a few each.
constexpr int kMaxDepth = 7;

/// Of a value r: pairs (c, dc) without a corner, such that r dr is the sum of their c dc.
using Components = SmallVector<Dual, 2>;

class Squares {
public:
  explicit Squares(function_ref<Dual(Value)> dualOf) : dualOf(dualOf) {}

  /// Of r r, and of (k r) r, which is how `k * r * r` parses.
  Tensor ofProduct(Value left, Value right) const {
    if (areSame(left, right))
      return tangentOfSquare(componentsOf(right));
    auto scaled = left.getDefiningOp<MultiplyOp>();
    if (!scaled || !(areSame(scaled.getLhs(), right) || areSame(scaled.getRhs(), right)))
      return {};
    Components components = componentsOf(right);
    if (components.empty())
      return {};
    const auto [k, dk] = dualOf(scaled->getOperand(areSame(scaled.getLhs(), right) ? 1 : 0));
    const Tensor r = dualOf(right).value;
    for (Dual &component : components)
      component.value = component.value * k;
    return tangentOfSquare(components) + (dk ? dk * r * r : dk);
  }

  /// The exponent may be known only at run time.
  Tensor ofPower(PowerOp op) const {
    Components components = componentsOf(op.getLhs());
    if (components.empty())
      return {};
    const Primals p = primalsOf(op);
    const Tensor isCorner = (p.x == 0).apply(core::Opcode::BitwiseAnd, p.y == 2);
    for (Dual &component : components)
      component.value = select(isCorner, component.value, p.x.filledWith(0));
    const Tensor dy = dualOf(op.getRhs()).tangent;
    return select(isCorner, tangentOfSquare(components),
                  op.jvp(p, 0, dualOf(op.getLhs()).tangent)) +
           (dy ? op.jvp(p, 1, dy) : dy);
  }

private:
  /// An operator makes its result weak by a reshape that changes nothing.
  static AbsOp absBehind(Value x) {
    auto alias = x.getDefiningOp<ReshapeOp>();
    const bool isAlias = alias && alias->getOperand(0).getType() == x.getType();
    return (isAlias ? alias->getOperand(0) : x).getDefiningOp<AbsOp>();
  }

  static bool areSame(Value a, Value b) {
    AbsOp first = absBehind(a), second = absBehind(b);
    return a == b || (first && second && first.getInput() == second.getInput());
  }

  static Tensor tangentOfSquare(const Components &components) {
    Tensor half;
    for (const auto &[value, tangent] : components)
      half = half + tangent * value;
    return half ? half * 2 : half;
  }

  Primals primalsOf(Operation *op) const {
    return {llvm::map_to_vector<4>(op->getOperands(), [&](Value x) { return dualOf(x).value; }),
            dualOf(op->getResult(0)).value};
  }

  /// None if `r` comes from no length.
  Components componentsOf(Value r, int depth = 0) const {
    Operation *op = r.getDefiningOp();
    if (!op || depth > kMaxDepth || !core::isFloat(specOf(r).dtype) || !dualOf(r).tangent)
      return {};
    if (isa<AbsOp, HypotOp>(op)) {
      Components components;
      for (const Value operand : op->getOperands())
        if (const Components inner = componentsOf(operand, depth + 1); !inner.empty())
          components.append(inner);
        else if (dualOf(operand).tangent)
          components.push_back(dualOf(operand));
      return components;
    }
    if (isa<CustomOp>(op) && numberOf(cast<ControlOp>(op)) == core::kLength)
      return componentsOfRoot(dualOf(r).value, dualOf(op->getOperand(1)).tangent);
    const bool isSquare = isa<MultiplyOp>(op) && areSame(op->getOperand(0), op->getOperand(1));
    const bool scales = isa<ConvertOp, DivideOp, MultiplyOp, NegativeOp>(op) && !isSquare;
    const bool picks = hasTrait<View, PartialRead>(op) || isa<MaximumOp, MinimumOp, SelectOp>(op);
    if (!scales && !picks)
      return {};
    return componentsThrough(cast<DifferentiableOp>(op), depth);
  }

  /// r dr is half the tangent of the squares. Splitting it at r keeps both factors in range.
  static Components componentsOfRoot(Tensor r, Tensor squaresTangent) {
    if (!squaresTangent)
      return {};
    const Tensor fixed = r.apply(core::StopGradient{}), one = r.filledWith(1);
    const Tensor split = select(0 < fixed, select(fixed < INFINITY, fixed, one), one);
    return {
        {split, (squaresTangent * 0.5 / split.convert(squaresTangent.dtype())).convert(r.dtype())}};
  }

  /// `op` scales, moves or picks elements. So does its derivative, which serves for components too.
  Components componentsThrough(DifferentiableOp op, int depth) const {
    SmallVector<Components, 3> inner(op->getNumOperands());
    for (const size_t position : llvm::seq(isa<DivideOp>(op) ? 1 : inner.size()))
      inner[position] = componentsOf(op->getOperand(position), depth + 1);
    if (llvm::all_of(inner, [](const Components &each) { return each.empty(); }))
      return {};

    const Primals p = primalsOf(op);
    Components components;
    for (const unsigned position : llvm::seq(op->getNumOperands())) {
      const auto [operand, tangent] = dualOf(op->getOperand(position));
      if (tangent && inner[position].empty())
        components.push_back({p.result, op.jvp(p, position, tangent)});
      // A tie halves the tangent, and must not halve the value as well.
      for (const auto &[c, dc] : inner[position])
        components.push_back({isa<MaximumOp, MinimumOp>(op)
                                  ? select(operand == p.result, c, c.filledWith(0))
                                  : op.jvp(p, position, c),
                              op.jvp(p, position, dc)});
    }
    return components;
  }

  function_ref<Dual(Value)> dualOf;
};

} // namespace

Tensor tangentOfSquaredLength(Operation *op, function_ref<Dual(Value)> dualOf) {
  const Squares squares(dualOf);
  if (auto power = dyn_cast<PowerOp>(op))
    return squares.ofPower(power);
  return isa<MultiplyOp>(op) ? squares.ofProduct(op->getOperand(0), op->getOperand(1)) : Tensor();
}

} // namespace tnp::nd
