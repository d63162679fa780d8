// Runs a loop that updates arrays in place backwards, by putting back what it has overwritten.
#pragma once

#include "NDArray/Transforms/Reversal.h"
#include "NDArray/Transforms/UndoPlan.h"

namespace tnp::nd {

/// The backward pass of a factorization reads most of the matrix, as it was in each iteration. A
/// copy for each would take n³ elements. But each iteration writes only a column, so it is enough
/// to keep the windows that are overwritten, and to put them back one by one: n² in all.
///
///   for j:                             for j:                    for j, downwards:
///     v = a[j:, :j] @ a[j, :j]   ──►     push a[j:, j]             a[j:, j] = pop
///     a[j:, j] -= v                      a[j:, j] -= ...           transpose, from a[j:, :j]
class UndoLog {
public:
  /// `cloner` has the stand-ins of what the nest takes from above.
  UndoLog(mlir::ImplicitLocOpBuilder &builder, Cloner &cloner, const UpdateNest &nest)
      : b(builder), cloner(cloner), nest(nest), plan(nest) {}

  bool covers(mlir::Operation *op) const { return nest.contains(op); }

  /// Runs the known part of the nest to fill the log, and returns what `backward` then gives. Any
  /// new symbols are numbered from `nextSymbol`, which it advances.
  Tensors record(size_t &nextSymbol, llvm::function_ref<Tensors()> backward);

  /// `reverseRegions` for an op that it `covers`. `visit` must `rewindTo` each op in the region.
  Tensors reverse(ControlOp op, size_t sums, const Tensors &carries, RegionVisitor visit);
  /// Defines the known values that the transpose of `op` reads, and undoes `op` if it is a scatter.
  void rewindTo(mlir::Operation *op);

private:
  using Source = UpdateNest::Source;

  /// Calls `change` for each source that is logged, with the tensors that are carried for it.
  Tensors runKnownPart(const Tensors &carried,
                       llvm::function_ref<void(size_t stack, Tensor, Tensors &)> change);
  Tensor pop(Source source);
  void fetch(mlir::Value value, mlir::Block *block);

  mlir::ImplicitLocOpBuilder &b;
  Cloner &cloner;
  const UpdateNest &nest;
  const UndoPlan plan;
  /// The arrays, as far as they have been rewound.
  Cloner states{b};
  /// Each source has a flat stack of its own, which is dropped if nothing reads it after all.
  llvm::DenseMap<Source, size_t> numbers;
  Tensors stacks, tops;
};

} // namespace tnp::nd
