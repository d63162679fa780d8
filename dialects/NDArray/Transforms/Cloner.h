// The base of the transformations, which read one set of ops and create another.
#pragma once

#include "NDArray/Transforms/Dependence.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/ScopeExit.h"

namespace tnp::nd {

/// It never changes the ops that it reads, so what an analysis found about them stays true.
class Cloner {
public:
  explicit Cloner(mlir::ImplicitLocOpBuilder &builder) : b(builder) {}

  /// What stands for a value among the new ops: by default, itself.
  Tensor lookUp(mlir::Value value) const { return {b, mapping.lookupOrDefault(value)}; }
  Tensors lookUp(mlir::ValueRange values) const {
    return llvm::map_to_vector<4>(values, [&](mlir::Value value) { return lookUp(value); });
  }
  void define(mlir::ValueRange values, llvm::ArrayRef<Tensor> replacements) {
    mapping.map(values, valuesOf(replacements));
  }

  mlir::Operation *copy(mlir::Operation *op) {
    // A block that is cloned loses the arguments that are mapped already.
    op->walk([&](mlir::Block *block) {
      for (mlir::Value argument : block->getArguments())
        mapping.erase(argument);
    });
    return b.clone(*op, mapping);
  }

  /// Copies the ops of `block` that use none of `excluded`.
  void copyOps(mlir::Block &block, const ValueSet &excluded = {}) {
    for (mlir::Operation &op : block.without_terminator())
      if (!usesAny(&op, excluded, captures) && positionsOf(op.getResults(), excluded).empty())
        copy(&op);
  }

  /// Copies all of `block` for `arguments`, and returns what it yields.
  Tensors call(mlir::Block &block, llvm::ArrayRef<Tensor> arguments) {
    define(block.getArguments(), arguments);
    copyOps(block);
    return lookUp(yieldedBy(block));
  }

protected:
  /// Until the result is destroyed, new ops have the location of `op`. The one from before then
  /// returns, so what follows a region's ops belongs to the op that holds the region.
  [[nodiscard]] auto locateAt(mlir::Operation *op) {
    llvm::scope_exit restore([this, outer = b.getLoc()] { b.setLoc(outer); });
    b.setLoc(op->getLoc());
    return restore;
  }

  mlir::ImplicitLocOpBuilder &b;
  Captures captures;

private:
  mlir::IRMapping mapping;
};

} // namespace tnp::nd
