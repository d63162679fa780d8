// Which tensors of a block can share memory, and for how long each needs it.
#pragma once

#include "Codegen/Kernels/Nesting.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tnp::codegen {

/// A value that is updated at its last use leaves its memory to the result. So memory belongs to a
/// chain of values, which goes by its first one, the root.
class Lifetimes {
public:
  /// How a value that the block yields gets to the memory where it is wanted.
  enum class Route : uint8_t {
    /// It is an update of the carry that is there.
    InPlace,
    /// Its root can be computed there.
    Direct,
    /// Its root could, were the carry not still needed.
    Blocked,
    /// It has a place already, and must be copied.
    Copy,
  };

  /// `carries` has, for each value that `block` yields, the value that is in its place at first,
  /// or null. The block may update those in place, unless they are among `preserved`.
  Lifetimes(mlir::Block &block, llvm::ArrayRef<mlir::Value> carries, const Nesting &nesting,
            llvm::ArrayRef<mlir::Value> preserved = {});
  /// Those of the body of `function`, whose carries are its tied arguments.
  static Lifetimes of(mlir::func::FuncOp function, const Nesting &nesting);

  mlir::Value rootOf(mlir::Value tensor) const;
  /// The last op that needs the memory of `root`; null if none does.
  mlir::Operation *endOf(mlir::Value root) const { return ends.lookup(root); }
  /// The `carries` for the blocks of `branch`, which is in this block.
  llvm::SmallVector<mlir::Value> carriesOf(mlir::scf::IfOp branch, const Nesting &nesting) const;

  llvm::SmallVector<mlir::Value> carries;
  llvm::SmallVector<Route> routes;

private:
  void findChains(mlir::Block &block, const Nesting &nesting,
                  llvm::ArrayRef<mlir::Value> preserved);
  void findRoutes(mlir::Block &block);

  llvm::DenseMap<mlir::Value, mlir::Value> roots;
  llvm::DenseMap<mlir::Value, mlir::Operation *> ends;
};

} // namespace tnp::codegen
