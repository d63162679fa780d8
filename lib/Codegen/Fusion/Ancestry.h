// What a tensor is computed from, as far as fusion wants to know.
#pragma once

#include "mlir/IR/Block.h"
#include "llvm/ADT/SetVector.h"

namespace tnp::codegen {

/// The ops of `block` whose results are far larger than what they are made of, as in
/// `a[:, None] - b[None]`, and that are better computed again than stored.
llvm::DenseSet<mlir::Operation *> findExpansions(mlir::Block &block);

/// Some near ancestors of `op` that have at least as many elements as its result.
llvm::SmallSetVector<mlir::Value, 8> largeAncestorsOf(mlir::Operation *op);

} // namespace tnp::codegen
