// The notation of the rules: values that create `ndarray` ops when they are combined.
#pragma once

#include "Core/Primitives.h"

#include "mlir/IR/Builders.h"

namespace tnp::nd {

/// A tensor value, and the builder that its operators use. Null stands for zero.
class Tensor {
public:
  Tensor() = default;
  Tensor(mlir::ImplicitLocOpBuilder &builder, mlir::Value value) : builder(&builder), ssa(value) {}

  explicit operator bool() const { return static_cast<bool>(ssa); }
  mlir::Value value() const { return ssa; }
  Shape shape() const;
  DType dtype() const;
  int64_t rank() const { return core::rankOf(shape()); }

  /// The result of `primitive` with this tensor as its first operand.
  Tensor apply(const core::Primitive &primitive, llvm::ArrayRef<Tensor> others = {}) const;
  /// A constant of this tensor's type.
  Tensor filledWith(double number) const;

  Tensor convert(DType dtype) const { return apply(core::Convert{dtype}); }
  Tensor reshape(const Shape &shape) const { return apply(core::Reshape{shape}); }
  Tensor transpose(const core::Dims &order) const { return apply(core::Transpose{order}); }
  Tensor sum(const core::Dims &axes) const;
  /// Undoes the shape change of a reduction of `shape` along `axes`.
  Tensor repeatAlong(const core::Dims &axes, const Shape &shape) const;

private:
  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value ssa;
};

/// Either operand may be null.
Tensor operator+(Tensor a, Tensor b);
Tensor operator-(Tensor a, Tensor b);
Tensor operator*(Tensor a, Tensor b);
Tensor operator/(Tensor a, Tensor b);
Tensor operator-(Tensor x);
Tensor operator==(Tensor a, Tensor b);
Tensor operator<(Tensor a, Tensor b);
Tensor select(Tensor condition, Tensor onTrue, Tensor onFalse);

/// The first two operands and the result of the op that a rule is about.
struct Primals {
  Primals(mlir::ImplicitLocOpBuilder &builder, mlir::Operation *op);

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
  /// `primitive`, which treats all axes alike, on the stacked operands.
  Tensor applyElementwise(const core::Primitive &primitive) const;

  int64_t size;
  llvm::SmallVector<Operand, 3> operands;
};

} // namespace tnp::nd
