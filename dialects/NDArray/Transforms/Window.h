// The elements that a gather, a slice or a scatter touches, and where they lie behind a view.
#pragma once

#include "NDArray/Rules/Sizes.h"
#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

/// Indexing only pays, against a dense pass, if it touches few of the array's elements.
inline bool areFewOf(const Shape &part, mlir::Value array) {
  constexpr double kIndexingCost = 32;
  return isSmallPart(part, shapeOf(array), kIndexingCost);
}

/// Windows of one size in an array. No step from one array to another changes the row-major order
/// of their elements, so what is read or written needs only a reshape.
class Window {
public:
  /// What `op` touches of its first operand. A slice must have steps of 1.
  Window(mlir::ImplicitLocOpBuilder &builder, mlir::Operation *op);

  /// The extents of that window.
  static Shape extentsOf(mlir::Operation *op);
  /// The extents in the operand of `view` of a window in its result, if it is a window there too.
  static std::optional<Shape> extentsBehind(mlir::Operation *view, const Shape &extents);
  /// Whether a window in the result of `gather` lies in one of its windows. One that stands alone
  /// may also take the same part of each.
  static bool fitsIn(GatherOp gather, const Shape &extents, bool isAlone);

  /// Makes each element a window of its own, which can move behind any view or gather. `shape` is
  /// that of the array.
  void splitIntoElements(const Shape &shape);
  /// Moves from the result of `op` to its operand, where one of the two tests above allows it.
  void moveBehind(mlir::Operation *op);

  Tensor read(mlir::Value array) const;
  Tensor write(core::Update update, mlir::Value array, mlir::Value updates) const;

private:
  void moveBehindReshape(const Shape &from, const Shape &to);
  void moveBehindSlice(SliceOp slice);
  void moveBehindGather(GatherOp gather);
  /// `value` for each window.
  Tensor number(Extent value) const;
  /// Where the windows really begin along `axis`, which has `extent` elements. Null for 0.
  Tensor offsetAlong(int64_t axis, Extent extent) const;
  /// The axes and the starts of a gather or a scatter of these windows.
  std::pair<core::Dims, Tensors> indices() const;

  mlir::ImplicitLocOpBuilder &b;
  /// The shape of each of `starts`.
  Shape batch;
  Shape extents;
  /// One for each axis, not yet clamped. Null stands for 0.
  Tensors starts;
  bool unique = true;
};

} // namespace tnp::nd
