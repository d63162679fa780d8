// The ops that a dispatch is made of, and the forms that it needs of them.
#pragma once

#include "Ordered/Ordered.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tnp::kernel {

/// A loop this short costs more than its body, and fills no vector.
inline constexpr int64_t kMaxUnrolledIterations = 4;

/// Whether any one element of the result of `op` can be evaluated by itself, and so where it is
/// read. `op` may be null.
inline bool isFusible(mlir::Operation *op) {
  return llvm::isa_and_present<mlir::linalg::LinalgOp, mlir::tensor::InsertSliceOp,
                               mlir::tensor::ExtractSliceOp>(op);
}

/// The operands of `op` without the offsets and sizes of a slice, or the symbols of a kernel.
inline mlir::OperandRange tensorOperandsOf(mlir::Operation *op) {
  return op->getOperands().take_front(
      llvm::count_if(op->getOperandTypes(), llvm::IsaPred<mlir::TensorType>));
}

/// Whether fusion puts `op` into a dispatch. One that is not fusible ends it.
inline bool takesFusedOperands(mlir::Operation *op) {
  return isFusible(op) || op->hasTrait<ordered::TakesFusedOperands>();
}

/// Whether `op` goes from a whole array in memory to another, as a sort does.
inline bool fusesWithNothing(mlir::Operation *op) {
  return llvm::isa_and_present<ordered::OrderedDialect>(op->getDialect()) &&
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<mlir::TensorType>) &&
         !takesFusedOperands(op);
}

/// Fails, with a diagnostic, unless the fusible `op` has the form that kernels are made of.
mlir::LogicalResult verifyFusible(mlir::Operation *op);

/// Whether `op` is a reduction with too many terms to unroll.
bool reducesInLoop(mlir::Operation *op);

/// The element of a tensor that is filled with one; else null.
mlir::TypedAttr fillOf(mlir::Value tensor);

/// Appends the operands, constants, extents and multiples of loop indices that a gather's `index`
/// is the sum of, if it is one.
bool collectTerms(mlir::Value index, llvm::SmallVectorImpl<mlir::Value> &terms);

} // namespace tnp::kernel
