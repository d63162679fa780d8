// Adds up a value over the rows of a map, without making the value of each row.
#pragma once

#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

/// The cotangent of an operand that all rows share is the sum of theirs. A custom rule states each
/// row's, such as the outer product of two vectors. This moves the sum up through the linear ops
/// that end the rule, until an op can take the rows in by itself: the outer products become one
/// matrix product, and the rows' scatters one scatter.
class RowSums {
public:
  /// How the vectorizer sees the values of one row's program.
  struct Rows {
    const ValueSet &stacked;
    /// The stand-in of a value that all rows share.
    llvm::function_ref<Tensor(mlir::Value)> shared;
    /// That of any value, with a first axis over the rows, and zeros in those that are inactive.
    llvm::function_ref<Tensor(mlir::Value)> terms;
  };

  explicit RowSums(const Rows &rows) : rows(rows) {}

  Tensor of(mlir::Value value);

private:
  /// Each of these gives null if it knows no better way than to add up the rows of the result.
  Tensor through(mlir::Operation *op);
  Tensor ofOuterProducts(MultiplyOp op) const;
  Tensor ofProducts(DotGeneralOp op) const;
  Tensor ofScatters(ScatterOp op);

  Rows rows;
  llvm::DenseMap<mlir::Value, Tensor> sums;
};

} // namespace tnp::nd
