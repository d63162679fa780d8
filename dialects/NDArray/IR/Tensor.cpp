// The notation of the rules.
#include "NDArray/IR/Tensor.h"

#include "NDArray/IR/NDArray.h"

using namespace mlir;

namespace tnp::nd {
using core::Arithmetic;
using core::Opcode;

Shape Tensor::shape() const { return shapeOf(ssa); }
DType Tensor::dtype() const { return specOf(ssa).dtype; }

Tensor Tensor::apply(const core::Primitive &primitive, ArrayRef<Tensor> others) const {
  SmallVector<Value> operands{ssa};
  for (const Tensor &other : others)
    operands.push_back(other.ssa);
  return {*b, createOp(*b, primitive, operands)};
}

Tensors tensorsOf(ImplicitLocOpBuilder &builder, ValueRange values) {
  return llvm::map_to_vector<4>(values, [&](Value value) { return Tensor(builder, value); });
}

SmallVector<Value> valuesOf(ArrayRef<Tensor> tensors) {
  return llvm::map_to_vector(tensors, [](Tensor tensor) { return tensor.value(); });
}

Tensor constant(ImplicitLocOpBuilder &builder, Scalar number, const Spec &spec) {
  return {builder, createOp(builder, core::Constant{number, spec}, {})};
}

Tensor extentValue(ImplicitLocOpBuilder &builder, Extent extent) {
  if (extent.is_static())
    return constant(builder, extent.value(), {{}, int64});
  return {builder, createOp(builder, core::ExtentValue{extent}, {})};
}

Tensor Tensor::filledWith(Scalar number) const { return constant(*b, number, specOf(ssa)); }

Tensor Tensor::filledWithExtent(Extent extent) const {
  if (extent.is_static())
    return filledWith(extent.value());
  const Tensor number = extentValue(*b, extent);
  const Tensor typed = dtype() == int64 ? number : number.convert(dtype());
  return rank() == 0 ? typed : typed.apply(core::Broadcast{shape(), {}});
}

Tensor Tensor::positionsAlong(int64_t axis) const {
  return Tensor(*b, createOp(*b, core::Iota{extent(axis)}, {}))
      .apply(core::Broadcast{shape(), axis});
}

Tensor Tensor::moveAxis(int64_t from, int64_t to) const {
  core::Dims order = core::otherAxes(from, rank());
  order.insert(to, from);
  return transpose(order);
}

Tensor Tensor::slice(int64_t axis, Extent start, Extent count, int64_t step) const {
  core::StridedSlice window{shape(), core::repeated(0, rank()), core::repeated(1, rank())};
  window.shape.set(axis, count);
  window.starts.set(axis, start);
  window.steps[axis] = step;
  return apply(window);
}

Tensor Tensor::row(Tensor index) const {
  const Shape rowShape = core::pick(shape(), core::range(1, rank()));
  return apply(core::Gather{0, core::concat(1, rowShape), true}, index).reshape(rowShape);
}

Tensor Tensor::withRow(Tensor index, Tensor row) const {
  return apply(core::Scatter{core::Update::Set, 0, true},
               {row.reshape(core::concat(1, row.shape())), index});
}

Tensor Tensor::takeAlong(int64_t axis, Tensor positions, bool unique) const {
  Tensors starts;
  for (int64_t other = 0; other < rank(); ++other)
    starts.push_back(other == axis ? positions : positions.positionsAlong(other));
  return apply(core::Gather{core::range(0, rank()), core::repeated(1, rank()), unique}, starts)
      .reshape(positions.shape());
}

Tensor Tensor::conjugate() const {
  if (!core::isComplex(dtype()))
    return *this;
  const Tensor real = apply(core::Part{false});
  return real.apply(core::MakeComplex{}, -apply(core::Part{true}));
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

Primals::Primals(Tensors all, Tensor result)
    : operands(std::move(all)), x(operands[0]), y(operands.size() > 1 ? operands[1] : Tensor()),
      result(result) {}

Tensor Batch::stacked(unsigned operand) const {
  const auto &[tensor, isStacked] = operands[operand];
  return isStacked ? tensor : tensor.repeatAlong(0, core::concat(size, tensor.shape()));
}

Tensor Batch::applyToStacked(const core::Primitive &primitive) const {
  SmallVector<Tensor> all;
  for (unsigned operand = 0; operand < operands.size(); ++operand)
    all.push_back(stacked(operand));
  return all.front().apply(primitive, ArrayRef(all).drop_front());
}

} // namespace tnp::nd
