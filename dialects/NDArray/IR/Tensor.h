// The notation of the rules: values that create `ndarray` ops when they are combined.
#pragma once

#include "Core/Primitives.h"

#include "mlir/IR/Builders.h"

namespace tnp::nd {

/// A tensor value, and the builder that its operators use. Null stands for zero.
class Tensor {
public:
  Tensor() = default;
  Tensor(mlir::ImplicitLocOpBuilder &builder, mlir::Value value) : b(&builder), ssa(value) {}

  explicit operator bool() const { return static_cast<bool>(ssa); }
  mlir::Value value() const { return ssa; }
  mlir::ImplicitLocOpBuilder &builder() const { return *b; }
  Shape shape() const;
  Extent extent(int64_t axis) const { return shape().extent(axis); }
  DType dtype() const;
  int64_t rank() const { return core::rankOf(shape()); }

  /// The result of `primitive` with this tensor as its first operand.
  Tensor apply(const core::Primitive &primitive, llvm::ArrayRef<Tensor> others = {}) const;
  Tensor apply(core::Opcode opcode, llvm::ArrayRef<Tensor> others = {}) const {
    return apply(core::Arithmetic{opcode}, others);
  }
  /// A constant of this tensor's type.
  Tensor filledWith(Scalar number) const;
  /// The same for an extent, which need not be a number.
  Tensor filledWithExtent(Extent extent) const;
  /// Each element's index along `axis`.
  Tensor positionsAlong(int64_t axis) const;
  /// This tensor, or zeros of the type of `like` if it is null.
  Tensor orZerosLike(Tensor like) const { return ssa ? *this : like.filledWith(0); }

  Tensor convert(DType dtype) const { return apply(core::Convert{dtype}); }
  Tensor reshape(const Shape &shape) const { return apply(core::Reshape{shape}); }
  Tensor transpose(const core::Dims &order) const { return apply(core::Transpose{order}); }
  Tensor sum(const core::Dims &axes) const;
  Tensor conjugate() const;
  Tensor moveAxis(int64_t from, int64_t to) const;
  /// `count` elements along `axis`, from `start` on.
  Tensor slice(int64_t axis, Extent start, Extent count, int64_t step = 1) const;
  /// The row at `index`, which has no axes; and this tensor with another row there.
  Tensor row(Tensor index) const;
  Tensor withRow(Tensor index, Tensor row) const;
  /// The elements that `positions` names along `axis`, which has the same rank.
  Tensor takeAlong(int64_t axis, Tensor positions, bool unique) const;
  /// Undoes the shape change of a reduction of `shape` along `axes`.
  Tensor repeatAlong(const core::Dims &axes, const Shape &shape) const;

private:
  mlir::ImplicitLocOpBuilder *b = nullptr;
  mlir::Value ssa;
};

using Tensors = llvm::SmallVector<Tensor, 4>;
Tensors tensorsOf(mlir::ImplicitLocOpBuilder &builder, mlir::ValueRange values);
llvm::SmallVector<mlir::Value> valuesOf(llvm::ArrayRef<Tensor> tensors);

/// Tensors and lists of them, as one list.
template <class... Parts> Tensors join(const Parts &...parts) {
  Tensors all;
  (llvm::append_range(all, llvm::ArrayRef<Tensor>(parts)), ...);
  return all;
}

Tensor constant(mlir::ImplicitLocOpBuilder &builder, Scalar number, const Spec &spec);
/// An int64 without axes.
Tensor extentValue(mlir::ImplicitLocOpBuilder &builder, Extent extent);

/// Either operand may be null.
Tensor operator+(Tensor a, Tensor b);
Tensor operator-(Tensor a, Tensor b);
Tensor operator*(Tensor a, Tensor b);
Tensor operator/(Tensor a, Tensor b);
Tensor operator-(Tensor x);
Tensor operator==(Tensor a, Tensor b);
Tensor operator<(Tensor a, Tensor b);
Tensor select(Tensor condition, Tensor onTrue, Tensor onFalse);

// A number stands for a constant of the other operand's type.
inline Tensor operator+(Tensor a, double b) { return a + a.filledWith(b); }
inline Tensor operator-(Tensor a, double b) { return a - a.filledWith(b); }
inline Tensor operator*(Tensor a, double b) { return a * a.filledWith(b); }
inline Tensor operator-(double a, Tensor b) { return b.filledWith(a) - b; }
inline Tensor operator==(Tensor a, double b) { return a == a.filledWith(b); }
inline Tensor operator<(Tensor a, double b) { return a < a.filledWith(b); }
inline Tensor operator<(double a, Tensor b) { return b.filledWith(a) < b; }
inline Tensor select(Tensor condition, double onTrue, Tensor onFalse) {
  return select(condition, onFalse.filledWith(onTrue), onFalse);
}

/// 1 where `a < b`, a half where they tie, and 0 elsewhere.
inline Tensor shareIfLess(Tensor a, Tensor b) {
  return select(a < b, 1, select(a == b, 0.5, a.filledWith(0)));
}

/// The operands and the result of the op that a rule is about. `x` and `y` are the first two.
struct Primals {
  Primals(Tensors operands, Tensor result);

  Tensors operands;
  Tensor x, y, result;
};

/// The operands of the op that is being batched. At least one is stacked.
struct Batch {
  struct Operand {
    Tensor tensor;
    /// Whether its first axis runs over the rows; otherwise all rows share it.
    bool stacked;
  };

  /// The operand with a first axis over the rows, repeated along it if need be.
  Tensor stacked(unsigned operand = 0) const;
  /// `primitive` on all operands, stacked.
  Tensor applyToStacked(const core::Primitive &primitive) const;

  Extent size;
  llvm::SmallVector<Operand, 3> operands;
};

} // namespace tnp::nd
