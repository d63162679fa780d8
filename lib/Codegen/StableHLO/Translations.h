// The parts of the translation to StableHLO. Each may leave simpler `ndarray` ops for a later
// round.
#pragma once

#include "Codegen/StableHLO/Ops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/FormatVariadic.h"

namespace tnp::hlo {

// Arithmetic.cpp
Tensor translate(const core::Arithmetic &primitive, const Tensors &operands);
Tensor translate(const core::Compare &primitive, const Tensors &operands);
Tensor translate(const core::Convert &primitive, const Tensors &operands);

// Checks.cpp
/// Replaces the checks by what they do to the results. Throws an Error if no result can show that.
void showFailuresInResults(mlir::func::FuncOp function);

// Extents.cpp
/// An int64 without axes. `extent` must not be computed.
Tensor valueOf(mlir::ImplicitLocOpBuilder &builder, Extent extent);
/// An int64 vector, which is how the dynamic ops take shapes and starts.
Tensor vectorOf(mlir::ImplicitLocOpBuilder &builder, const Shape &extents);

// Windows.cpp
Tensor translate(const core::StridedSlice &primitive, const Tensors &operands);
Tensor translate(const core::Pad &primitive, const Tensors &operands);
Tensor translate(const core::Gather &primitive, const Tensors &operands);
Tensor translate(const core::Scatter &primitive, const Tensors &operands);

// Systems.cpp
Tensor translate(const core::Solve &primitive, const Tensors &operands);

/// Even a negative zero stays as it is.
inline constexpr std::complex kAddsNothing(-0.0, -0.0);

inline Tensor isNan(Tensor x) { return x.apply(core::Compare{core::Comparison::Ne}, x); }

inline Tensor combine(core::Combiner combiner, Tensor a, Tensor b) {
  return a.apply(core::opcodeOf(combiner), b);
}

inline mlir::Attribute listOf(Tensor any, const core::Dims &values) {
  return any.builder().getDenseI64ArrayAttr(values);
}

/// Row-major `values`, as an attribute of that `shape`.
inline mlir::Attribute tableOf(Tensor any, llvm::ArrayRef<int64_t> shape,
                               const core::Dims &values) {
  return mlir::DenseElementsAttr::get(
      mlir::RankedTensorType::get(shape, any.builder().getI64Type()),
      llvm::ArrayRef<int64_t>(values));
}

inline std::string textOf(const core::Dims &values) {
  return llvm::formatv("{0}", llvm::make_range(values.begin(), values.end()));
}

} // namespace tnp::hlo
