// Which elements of an array a view or a scatter stands for, as an offset and strides.
#pragma once

#include "NDArray/IR/NDArray.h"

namespace tnp::nd {

/// A linear function of the indices of an array: each element's row-major position in another one.
/// The stride of an axis of extent 1 is 0, so equal functions are equal layouts.
struct Layout {
  /// That of an array in itself.
  static Layout dense(const Shape &shape);
  /// That of the updates of `scatter` in its target, if its starts are linear and need no clamping.
  static std::optional<Layout> ofUpdates(ScatterOp scatter);

  /// That of the result of `view`, if this is its operand's and the result has one.
  std::optional<Layout> through(mlir::Operation *view) const;

  Shape shape;
  Extent offset;
  core::Dims strides;

  friend bool operator==(const Layout &, const Layout &) = default;
};

/// Whether an axis has more than one element, or may have any number.
inline bool isLong(Extent extent) { return !extent.is_static() || extent > 1; }
core::Dims longAxes(const Shape &shape);

/// The shortest runs of long axes that hold the same elements before and after a reshape. The
/// sizes of the two shapes must be one expression.
llvm::SmallVector<std::pair<core::Dims, core::Dims>> groupsOf(const Shape &from, const Shape &to);

} // namespace tnp::nd
