// Which values depend on which, through regions and around loops.
#pragma once

#include "NDArray/IR/Captures.h"
#include "NDArray/IR/Control.h"
#include "NDArray/Rules/Sizes.h"

namespace tnp::nd {

using ValueSet = llvm::DenseSet<mlir::Value>;

enum class Flow : uint8_t {
  /// Through floats alone, and not through a choice of branch.
  Tangents,
  /// Through everything, and into the regions of a `custom`. The results of a `while` depend on its
  /// condition, and its carries do not.
  Rows,
};

/// `seeds`, and every value that they flow to.
ValueSet dependents(mlir::ValueRange seeds, Flow flow);

/// Whether `op` or anything in it uses one of `values` from outside it.
bool usesAny(mlir::Operation *op, const ValueSet &values, Captures &captures);
/// The ops of `block` that do, without its terminator.
llvm::SmallVector<mlir::Operation *> usersIn(mlir::Block &block, const ValueSet &values);

/// For cost models. It is an estimate, unless the type is static.
inline double elementsOf(mlir::Value value) { return wholeSize(shapeOf(value)); }

/// The positions in `range` of those that are among `values`, or of those that are not.
llvm::SmallVector<unsigned> positionsOf(mlir::ValueRange range, const ValueSet &values,
                                        bool among = true);

/// The elements of `range` at `positions`.
template <class Range> auto pick(const Range &range, llvm::ArrayRef<unsigned> positions) {
  using Element = std::conditional_t<std::same_as<Range, Tensors>, Tensor, mlir::Value>;
  return llvm::map_to_vector<4>(positions, [&](unsigned i) -> Element { return range[i]; });
}

} // namespace tnp::nd
