// Bounds int64 values by expressions of extents, for the checks whose limits are no numbers.
#pragma once

#include "Core/Extents.h"
#include "NDArray/IR/Control.h"

namespace tnp::nd {

/// Whether its value surely fits in 64 bits, so that its range holds.
bool cannotWrap(Extent extent);

/// A simpler form of `count` for where it is not 0: `pos(n - 1)` is `n - 1` there.
Extent whereNotZero(Extent count);

/// Each value without axes that has bounds, such as the index of a loop, gets a symbol of its own
/// with that range. What is computed from those is then an exact expression, so that `i - j` is
/// positive where `j` runs up to `i`. A symbol that a `with_extents` binds stands for its operand.
class Intervals {
public:
  /// `numbersOf` gives the numbers that bound a value.
  explicit Intervals(llvm::function_ref<core::NumberRange(mlir::Value)> numbersOf)
      : numbersOf(numbersOf) {}

  /// Whether each element of `value` surely lies from `lowest` to `highest`, as `user` has them.
  bool isWithin(mlir::Value value, Extent lowest, Extent highest, mlir::Operation *user);

private:
  /// It may be empty, where the value has no elements or is never computed. Arithmetic wraps, so it
  /// holds the value itself only if its ends fit in 64 bits, and else one that wraps to that.
  struct Interval {
    Extent lowest, highest;
  };

  /// Whether `a <= b` surely holds where `op` runs.
  bool isAtMostAt(Extent a, Extent b, mlir::Operation *op);
  Interval of(mlir::Value value);
  std::optional<Interval> infer(mlir::Value value);
  std::optional<Interval> inferArithmetic(mlir::Operation *op);
  /// The positions below `count`, which is an extent of `op`.
  Interval indicesBelow(Extent count, mlir::Operation *op);
  /// `extent`, without the symbols that the ops around `op` bind.
  Extent resolve(Extent extent, mlir::Operation *op);
  Extent meaningOf(WithExtentsOp scope, unsigned position);
  Extent newSymbol(const Interval &range);

  llvm::function_ref<core::NumberRange(mlir::Value)> numbersOf;
  llvm::DenseMap<mlir::Value, Interval> intervals;
  llvm::DenseMap<mlir::OpOperand *, Extent> meanings;
  size_t symbols = 0;
  int depth = 0;
};

} // namespace tnp::nd
