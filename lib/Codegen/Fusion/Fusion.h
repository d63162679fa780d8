// Decides which values are stored, and so which ops make up each kernel.
#pragma once

#include "Codegen/Kernels/Nesting.h"

#include "mlir/IR/Block.h"
#include "llvm/ADT/SetVector.h"

#include <vector>

namespace tnp::codegen {

struct FusedKernel {
  /// From the last op to the first. An op that is cheap to repeat can be in several kernels.
  llvm::SetVector<mlir::Operation *> ops;
  /// The ops whose results it stores. It runs in the place of the first, which is its last op.
  llvm::SmallVector<mlir::Operation *> stored;
  /// Whether it updates an array whose old value it needs in another place. If not, any reads of
  /// that array are in place.
  bool needsOldTarget = false;
};

/// The kernels that compute what `block` returns, from the last to the first.
/// Its fusible ops must have passed `verifyFusible`.
std::vector<FusedKernel> planKernels(mlir::Block &block, const Nesting &nesting, bool forGpu);

} // namespace tnp::codegen
