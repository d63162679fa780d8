// Finds the loops whose backward pass undoes their updates, and copies their known part.
#pragma once

#include "NDArray/Transforms/Cloner.h"

#include "llvm/ADT/PointerUnion.h"

namespace tnp::nd {

/// A loop that reads much more of a known array than it updates in place, or that computes the
/// extents of what it reads. To keep that for each iteration would often take the whole array. So
/// UndoLog.h recovers the array's earlier *states* instead.
///
/// The ops of the nest are the loop and the control ops in it that lead to an update. They are
/// never unzipped: known and linear ops stay side by side in their regions.
class UpdateNest {
public:
  /// The nest that begins at `op`, if one does.
  static std::optional<UpdateNest> of(mlir::Operation *op, const ValueSet &linear);

  /// Whether `op` is a scatter into a state, or a control op of the nest.
  bool isUpdate(mlir::Operation *op) const { return !statesOf(op).empty(); }
  bool contains(mlir::Operation *op) const { return llvm::isa<ControlOp>(op) && isUpdate(op); }
  /// The positions of the states among the results of `op`.
  llvm::SmallVector<unsigned> statesOf(mlir::Operation *op) const {
    return positionsOf(op->getResults(), states);
  }

  /// A value stands for itself, a scatter for the windows that it overwrites, and a `while` for its
  /// number of iterations.
  using Source = llvm::PointerUnion<mlir::Operation *, mlir::Value>;
  /// May change the tensors that are carried through all of the nest.
  using Observer = llvm::function_ref<void(Source, Tensor, Tensors &carried)>;

  /// Copies the nest without its linear ops, which defines its known results in `cloner`. Shows
  /// each source in its regions to `observe`, and returns what becomes of `carried`.
  Tensors copyKnownPart(mlir::ImplicitLocOpBuilder &b, Cloner &cloner, Tensors carried = {},
                        Observer observe = {}) const;

  mlir::Operation *root;
  const ValueSet &linear;
  /// The carries of the arrays, and the results of their updates.
  ValueSet states = {};
};

} // namespace tnp::nd
