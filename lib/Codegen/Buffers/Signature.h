// The arguments of a function on buffers, as Core/Abi.h lists them.
#pragma once

#include "tnp/shape.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"

namespace tnp::codegen {

class Signature {
public:
  /// Gives `function`, which is on tensors, a new and empty entry block in front of its own. That
  /// takes the old arguments, with a buffer for each tensor; then the outputs; and last an empty
  /// arena. `tied` has, for each result, the argument in whose buffer it is wanted, or null.
  Signature(mlir::func::FuncOp function, llvm::ArrayRef<mlir::Value> tied, bool standalone);

  /// The buffer for the result at `position`. If the caller has none, this asks the runtime.
  mlir::Value output(mlir::ImplicitLocOpBuilder &b, size_t position) const;
  /// Tells the caller of a standalone function the extents that it has computed for its results.
  void storeComputedExtents(mlir::ImplicitLocOpBuilder &b) const;

private:
  llvm::SmallVector<mlir::Type> results;
  /// Null where the caller has no buffer.
  llvm::SmallVector<mlir::Value> outputs;
  Shape computed;
  mlir::Value computedBuffer;
};

} // namespace tnp::codegen
