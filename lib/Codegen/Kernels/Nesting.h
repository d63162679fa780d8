// What ops use and update, with all that their regions hold.
#pragma once

#include "NDArray/IR/Captures.h"

namespace tnp::codegen {

/// It works its answers out once, from the inside out. To look through all that each op holds would
/// take time that is quadratic in the depth of a nest.
class Nesting {
public:
  explicit Nesting(mlir::Operation *root);

  /// The operands of `op`, and then the values from outside that its regions use.
  llvm::SmallVector<mlir::Value> valuesUsedBy(mlir::Operation *op) const {
    return captures.inputsOf(op);
  }
  /// The tensor that `result` starts out as, and whose memory it can take over: the target of a
  /// scatter, a loop's initial carry, or what a branch updates. Null if there is none.
  mlir::Value originOf(mlir::OpResult result) const;

private:
  void note(mlir::Operation *op);
  mlir::Value originIn(mlir::Region &branch, unsigned position) const;

  mutable nd::Captures captures;
  llvm::DenseMap<mlir::Value, mlir::Value> branchOrigins;
};

} // namespace tnp::codegen
