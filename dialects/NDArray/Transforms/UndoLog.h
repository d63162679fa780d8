// Recovers the earlier states of an array that a `for` updates in place.
#pragma once

#include "NDArray/Transforms/Cloner.h"

namespace tnp::nd {

/// The elements that an iteration of `loop` may overwrite in its carry at `position`, counted with
/// their starts. Nothing, unless the carry is a chain of updates and that number has a bound.
std::optional<double> undoCostOf(ForOp loop, unsigned position);

/// The backward pass of a factorization reads most of the matrix, as it was in each iteration. A
/// copy for each would take n³ elements. But each iteration writes only a column, so it is enough
/// to keep the windows that are overwritten, and to put them back one by one: n² in all.
class UndoLog {
public:
  /// Creates a copy of `loop` without its `linear` ops, which logs what it overwrites in the
  /// carries at `positions`. `cloner` has the stand-ins of all else that those ops use.
  UndoLog(mlir::ImplicitLocOpBuilder &builder, Cloner &cloner, ForOp loop,
          llvm::ArrayRef<unsigned> positions, const ValueSet &linear);

  /// Those carries after the last iteration.
  const Tensors &last() const { return lastCarries; }
  /// Those carries before the iteration `index`, from their values `after` it.
  Tensors undo(Tensor index, const Tensors &after);

private:
  /// Each of these copies ops, and returns their entries in the log.
  Tensors recordOps(mlir::Block &body);
  Tensors recordScatter(ScatterOp op);
  Tensors recordLoop(ForOp op, llvm::ArrayRef<unsigned> carried);
  Tensors recordBranch(ControlOp op);

  /// Each of these takes the states of the links at its end, and gives states to the earlier ones.
  void undoOps(mlir::Block &body, llvm::ArrayRef<Tensor> entries);
  void undoScatter(ScatterOp op, llvm::ArrayRef<Tensor> entries);
  void undoLoop(ForOp op, llvm::ArrayRef<Tensor> stacks);
  void undoBranch(ControlOp op, llvm::ArrayRef<Tensor> entries);
  Tensors undoIteration(ForOp op, Tensor index, const Tensors &after,
                        llvm::ArrayRef<Tensor> stacks);

  mlir::ImplicitLocOpBuilder &b;
  Cloner &cloner;
  Cloner states{b};
  ForOp loop;
  const ValueSet &linear;
  /// The results of the updates, at any depth.
  ValueSet links;
  Captures captures;
  Tensors lastCarries, log;
};

} // namespace tnp::nd
