// The rules of `ndarray.call`, and the interfaces through which a target gives its own.
#pragma once

#include "NDArray/IR/Calls.h"

namespace tnp::nd {

/// What the transposition of one call starts from.
struct CallPullback {
  /// The call's operands. Of the floats among them, a rule may read only the types.
  Tensors operands;
  /// One for each result, with zeros for those that have none.
  Tensors cotangents;
  /// A bool without axes that is false where the cotangents are absent, and not just zero; or null
  /// if they are always present. It then guards what the rule gives, so a rule may replace it.
  Tensor guard;
};

/// A further base of a `core::CallTarget` whose results are floats, and are linear in all its float
/// operands together. It then has derivatives of any order.
class LinearTarget {
public:
  virtual ~LinearTarget() = default;

  /// The call that takes the operands' tangents to the results'.
  virtual core::Call callOnTangents(const core::Call &call) const { return call; }

  /// The cotangent of each operand, or null for one that is no float. A complex map's transpose is
  /// its conjugate one.
  virtual Tensors transpose(const core::Call &call, CallPullback &pullback) const = 0;

  /// Whether the transpose has an effect that must happen even if no result has a cotangent.
  virtual bool isAlwaysTransposed() const { return false; }
};

/// A further base of a `core::CallTarget` that needs more for a batch than `takesBatch` says.
class BatchedTarget {
public:
  virtual ~BatchedTarget() = default;

  /// Whether `batch` serves `call`. If not, a map makes that call for each row.
  virtual bool takesBatch(const core::Call & /*call*/) const { return true; }

  /// The results for all rows. Each has a first axis over them.
  virtual Tensors batch(const core::Call &call, const Batch &operands) const = 0;
};

/// Null unless the target of `op` is linear.
const LinearTarget *linearTargetOf(CallOp op);

/// Whether `op` is or holds a call that is transposed even without a cotangent.
bool isAlwaysTransposed(mlir::Operation *op);

/// The tangent of each result of `op`, from that of each operand. Null stands for zero in both.
/// Throws an Error if the call has no derivative.
Tensors jvpOfCall(mlir::ImplicitLocOpBuilder &builder, CallOp op, llvm::ArrayRef<Tensor> tangents);

/// The results of `op` for every row of `batch`. `active` is null, or has a bool for each row. A
/// row that is not active must repeat the operands of one that is. It then repeats its results too,
/// unless the call has an effect.
Tensors batchCall(mlir::ImplicitLocOpBuilder &builder, CallOp op, const Batch &batch,
                  Tensor active);

} // namespace tnp::nd
