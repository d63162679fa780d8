// Creates linalg ops from functions of single elements.
#pragma once

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Math/Elements.h"

namespace tnp::codegen {

class LinalgBuilder {
public:
  using Elements = llvm::ArrayRef<Expr>;
  using Body = llvm::function_ref<mlir::Value(Elements)>;

  explicit LinalgBuilder(mlir::ImplicitLocOpBuilder &builder) : b(builder) {}

  mlir::Value empty(const Spec &spec);
  /// A new tensor, whose elements `body` makes from those that `maps` picks of `inputs`.
  mlir::Value generic(const Spec &spec, mlir::ValueRange inputs,
                      llvm::SmallVector<mlir::AffineMap> maps, Body body);
  /// The same for inputs of the result's shape, or of its leading axes.
  mlir::Value map(const Spec &spec, mlir::ValueRange inputs, Body body);
  /// A copy of `source` that reads each of its axes at `indexOf(axis)`.
  mlir::Value view(const Spec &spec, mlir::Value source,
                   llvm::function_ref<mlir::AffineExpr(int64_t)> indexOf);
  /// The same for a copy of any `shape`, which reads `source` through `map`.
  mlir::Value view(const Shape &shape, mlir::Value source, mlir::AffineMap map);
  /// A `tensor.extract_slice`.
  mlir::Value slice(mlir::Value source, const core::StridedSlice &slice);
  /// The first elements along each axis.
  mlir::Value prefix(mlir::Value source, const Shape &shape);
  /// A `tensor.insert_slice`.
  mlir::Value insert(mlir::Value part, mlir::Value whole, const Shape &offsets);
  mlir::Value fill(const Spec &spec, Scalar value);
  mlir::Value fill(mlir::RankedTensorType type, mlir::TypedAttr element);
  /// An int64 tensor that has `extent` everywhere.
  mlir::Value fillWithExtent(const Shape &shape, Extent extent);
  /// Each element's row-major position along `axes`.
  mlir::Value positions(const Shape &shape, const core::Dims &axes);
  /// Gives the last of the results.
  mlir::Value reduce(mlir::ValueRange terms, mlir::ValueRange starts, const core::Dims &axes,
                     llvm::function_ref<llvm::SmallVector<mlir::Value>(Elements)> body);
  /// Fills the region of an `ordered` op, and gives the op's result.
  mlir::Value withCombiner(mlir::Operation *op, Body body);

  /// `extent` as an i64.
  Expr number(Extent extent);
  mlir::AffineExpr loop(int64_t axis) { return b.getAffineDimExpr(axis); }

protected:
  mlir::ImplicitLocOpBuilder &b;

private:
  /// Inside a body: the index along `axis`, as an i64.
  Expr position(uint64_t axis);

  mlir::Value generic(mlir::Value output, mlir::ValueRange inputs,
                      llvm::SmallVector<mlir::AffineMap> maps, Body body);
  /// Calls `body` on the arguments of `block`, with the builder at its end.
  template <class Yield> void fillBlock(mlir::Block *block, const auto &body);
};

/// The extent that the int64 `tensor` is filled with, if it is.
std::optional<Extent> extentIn(mlir::Value tensor);

} // namespace tnp::codegen
