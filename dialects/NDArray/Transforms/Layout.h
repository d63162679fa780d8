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
  int64_t offset;
  core::Dims strides;

  friend bool operator==(const Layout &, const Layout &) = default;
};

/// The axes that have more than one element.
core::Dims longAxes(const Shape &shape);

/// The shortest runs of long axes that hold the same elements before and after a reshape.
llvm::SmallVector<std::pair<core::Dims, core::Dims>> groupsOf(const Shape &from, const Shape &to);

} // namespace tnp::nd
