// Finds the values that are another array with some of its elements changed.
#pragma once

#include "NDArray/IR/Control.h"

namespace tnp::nd {

/// Whether `use` only hands an array on: to a scatter that updates it, or through control flow.
inline bool passesThrough(mlir::OpOperand &use) {
  return llvm::isa<YieldOp, mlir::LoopLikeOpInterface>(use.getOwner()) ||
         (llvm::isa<ScatterOp>(use.getOwner()) && use.getOperandNumber() == 0);
}

/// Follows results back through scatters, and through the control flow around them. Such a chain
/// can run in one buffer, at the cost of its windows alone.
class UpdateChains {
public:
  enum class Scatters : uint8_t { SetsAndSums, All };
  explicit UpdateChains(Scatters followed = Scatters::SetsAndSums) : followed(followed) {}

  /// The value from before its op that `result` is an update of; or null.
  mlir::Value targetOf(mlir::Value result);

private:
  /// Where the chain that `body` yields at `position` enters it, or else starts.
  mlir::Value rootOf(mlir::Block &body, unsigned position);
  mlir::Value findTarget(mlir::OpResult result);

  Scatters followed;
  llvm::DenseMap<mlir::Value, mlir::Value> targets;
};

} // namespace tnp::nd
