// The notation of the rules.
#include "NDArray/Rules/Tensor.h"

#include "NDArray/IR/NDArray.h"

using namespace mlir;

namespace tnp::nd {
using core::Arithmetic;
using core::Opcode;

Shape Tensor::shape() const { return specOf(ssa).shape; }
DType Tensor::dtype() const { return specOf(ssa).dtype; }

Tensor Tensor::apply(const core::Primitive &primitive, ArrayRef<Tensor> others) const {
  SmallVector<Value> operands{ssa};
  for (const Tensor &other : others)
    operands.push_back(other.ssa);
  return {*builder, createOp(*builder, primitive, operands)};
}

Tensor Tensor::filledWith(double number) const {
  return {*builder, createOp(*builder, core::Constant{number, specOf(ssa)}, {})};
}

Tensor Tensor::sum(const core::Dims &axes) const {
  return axes.empty() ? *this : apply(core::Reduce{core::Combiner::Sum, axes, dtype()});
}

Tensor Tensor::repeatAlong(const core::Dims &axes, const Shape &shape) const {
  return apply(core::Broadcast{shape, core::otherAxes(axes, core::rankOf(shape))});
}

Tensor operator+(Tensor a, Tensor b) {
  if (!a || !b)
    return a ? a : b;
  return a.apply(Arithmetic{Opcode::Add}, b);
}
Tensor operator-(Tensor a, Tensor b) { return a.apply(Arithmetic{Opcode::Subtract}, b); }
Tensor operator*(Tensor a, Tensor b) { return a.apply(Arithmetic{Opcode::Multiply}, b); }
Tensor operator/(Tensor a, Tensor b) { return a.apply(Arithmetic{Opcode::Divide}, b); }
Tensor operator-(Tensor x) { return x.apply(Arithmetic{Opcode::Negative}); }
Tensor operator==(Tensor a, Tensor b) { return a.apply(core::Compare{core::Comparison::Eq}, b); }
Tensor operator<(Tensor a, Tensor b) { return a.apply(core::Compare{core::Comparison::Lt}, b); }

Tensor select(Tensor condition, Tensor onTrue, Tensor onFalse) {
  return condition.apply(core::Select{}, {onTrue, onFalse});
}

Primals::Primals(ImplicitLocOpBuilder &builder, Operation *op)
    : x(builder, op->getOperand(0)),
      y(builder, op->getNumOperands() > 1 ? op->getOperand(1) : Value()),
      result(builder, op->getResult(0)) {}

Tensor Batch::stacked(unsigned operand) const {
  const auto &[tensor, isStacked] = operands[operand];
  return isStacked ? tensor : tensor.repeatAlong(0, core::concat(size, tensor.shape()));
}

Tensor Batch::applyElementwise(const core::Primitive &primitive) const {
  SmallVector<Tensor> all;
  for (unsigned operand = 0; operand < operands.size(); ++operand)
    all.push_back(stacked(operand));
  return all.front().apply(primitive, ArrayRef(all).drop_front());
}

} // namespace tnp::nd
