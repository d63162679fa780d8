// Where the backward pass of an `UpdateNest` gets each known value from.
#pragma once

#include "NDArray/Transforms/UpdateNest.h"

namespace tnp::nd {

/// The backward pass visits the ops from the last to the first, and undoes each update on its way.
/// So at each op the arrays are as they were just after it. What follows from those states is
/// computed again. What follows from one that has been overwritten by then comes from the log.
struct UndoPlan {
  explicit UndoPlan(const UpdateNest &nest);

  /// What goes into the log, each time that the forward pass computes it.
  llvm::SetVector<UpdateNest::Source> logged;
  /// The values that an op is the last to need, each after those that it is computed from.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value>> needs;
  /// The last states of the arrays that an inner loop alone updates. They are logged too.
  ValueSet lastStates;
};

} // namespace tnp::nd
