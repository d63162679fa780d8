// The values from above that an op's regions use.
#pragma once

#include "mlir/IR/Operation.h"

#include <unordered_map>

namespace tnp::nd {

/// Works out an op's captures from those of the ops in it, and remembers them. So a pass that asks
/// at each level of a deep nest visits each op once.
class Captures {
public:
  llvm::ArrayRef<mlir::Value> of(mlir::Operation *op);
  /// Its operands, and then its captures.
  llvm::SmallVector<mlir::Value> inputsOf(mlir::Operation *op);
  /// For an op that has changed, or that holds one which has.
  void forget(mlir::Operation *op) { known.erase(op); }

private:
  std::unordered_map<mlir::Operation *, llvm::SmallVector<mlir::Value>> known;
};

} // namespace tnp::nd
