// Finds the values that are another array with some of its elements changed.
#pragma once

#include "NDArray/IR/Control.h"

namespace tnp::nd {

/// Follows results back through the scatters that set or add to windows, and through the control
/// flow around them. Such a chain can run in one buffer, at the cost of its windows alone.
class UpdateChains {
public:
  /// The value from before its op that `result` is an update of; or null.
  mlir::Value targetOf(mlir::Value result);

private:
  /// Where the chain that `body` yields at `position` enters it, or else starts.
  mlir::Value rootOf(mlir::Block &body, unsigned position);
  mlir::Value findTarget(mlir::OpResult result);

  llvm::DenseMap<mlir::Value, mlir::Value> targets;
};

} // namespace tnp::nd
