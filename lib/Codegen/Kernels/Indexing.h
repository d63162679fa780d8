// Where in a tensor a kernel reads, as a linear function of the kernel's loops.
//
// Every indexing map that the lowering makes is linear, and linear maps compose. So however many
// views lie between a loop and a buffer, the address moves by a fixed stride along that loop.
// Offsets and bounds may be known only at run time. Steps are numbers.
#pragma once

#include "Core/Conditions.h"
#include "Kernel/Fusible.h"

#include <map>

namespace tnp::codegen {

using kernel::fillOf, kernel::isFusible, kernel::reducesInLoop;

using LoopId = unsigned;

/// An order of expressions, for keys of maps. It says nothing about their values.
inline std::strong_ordering compareExpressions(Extent a, Extent b) {
  if (core::areIdentical(a, b))
    return std::strong_ordering::equal;
  const bool isLess = a.is_static() && b.is_static() ? a < b : core::ExpressionOrder()(a, b);
  return isLess ? std::strong_ordering::less : std::strong_ordering::greater;
}

/// `offset`, plus each loop's counter times its step. No step is zero.
struct LinearIndex {
  static LinearIndex along(LoopId loop) { return {0, {{loop, 1}}}; }
  /// Adds `factor` times `other`.
  void add(const LinearIndex &other, int64_t factor = 1);

  Extent offset = 0;
  std::map<LoopId, int64_t> steps;

  friend bool operator==(const LinearIndex &a, const LinearIndex &b) {
    return core::areIdentical(a.offset, b.offset) && a.steps == b.steps;
  }
  friend std::strong_ordering operator<=>(const LinearIndex &a, const LinearIndex &b) {
    const std::strong_ordering order = compareExpressions(a.offset, b.offset);
    return std::is_eq(order) ? a.steps <=> b.steps : order;
  }
};

/// An index for each axis of a tensor, or for each loop of a linalg op.
using Position = std::vector<LinearIndex>;

/// From `begin` up to but without `end`.
struct Interval {
  Extent length() const { return end - begin; }
  /// Whether it surely does.
  bool contains(Interval other) const {
    return surely(core::isAtMost(begin, other.begin)) && surely(core::isAtMost(other.end, end));
  }
  /// Whether it may.
  bool overlaps(Interval other) const {
    return !surely(core::isAtMost(other.end, begin)) && !surely(core::isAtMost(end, other.begin));
  }

  Extent begin, end;

  friend bool operator==(Interval a, Interval b) { return std::is_eq(a <=> b); }
  friend std::strong_ordering operator<=>(Interval a, Interval b) {
    const std::strong_ordering order = compareExpressions(a.begin, b.begin);
    return std::is_eq(order) ? compareExpressions(a.end, b.end) : order;
  }
};

/// The least interval that holds `index` while each loop stays within its `counters`. If one of
/// those is empty, it may be anything.
Interval valuesOf(const LinearIndex &index, llvm::function_ref<Interval(LoopId)> counters);

/// The condition that `index` is at least 0, and less than `size`.
struct Bound {
  bool dependsOnlyOn(LoopId loop) const {
    return index.steps.size() == 1 && index.steps.contains(loop);
  }
  /// The counters for which it holds, if it depends on one loop only.
  Interval counters() const;

  LinearIndex index;
  Extent size;
};

/// The point of `op`'s iteration space that gives its result at `result`. `terms` has the index for
/// each of the op's reduction loops.
Position iterationAt(mlir::linalg::LinalgOp op, const Position &result, const Position &terms);

/// Where `op` reads `operand` at the point `iteration`.
Position operandAt(mlir::linalg::LinalgOp op, mlir::OpOperand *operand, const Position &iteration);

/// Where `op` reads its source for its result at `result`, and the bounds within which it does.
std::pair<Position, llvm::SmallVector<Bound>> sourceAt(mlir::tensor::InsertSliceOp op,
                                                       Position result);

/// Where `op` reads its source for its result at `result`.
Position sourceAt(mlir::tensor::ExtractSliceOp op, const Position &result);

/// The operand that `tensor` is a view of, or null. A view is a generic that copies, or a slice.
mlir::OpOperand *viewedBy(mlir::Value tensor);
/// If `tensor` is a view: its source, and where that has the element at `position`.
std::optional<std::pair<mlir::Value, Position>> viewAt(mlir::Value tensor,
                                                       const Position &position);

/// Where a slice starts.
Shape offsetsOf(mlir::OffsetSizeAndStrideOpInterface slice);

/// The extents of the loops of `op`.
Shape loopExtentsOf(mlir::linalg::LinalgOp op);
/// Those of its reduction loops.
Shape reducedExtentsOf(mlir::linalg::LinalgOp op);

/// An expansion has this many times the elements of its largest source.
inline constexpr int64_t kMinGrowth = 16;

/// Whether writing all of a tensor costs little more than writing so many of its elements.
inline bool isMuchOf(int64_t elements, int64_t all) {
  // The whole is written in vectors and fused with its producer, which makes up for about this.
  constexpr int64_t kMaxWaste = 4;
  return elements >= all / kMaxWaste;
}

/// Roughly how many instructions one point of `op` takes. Views and constants take none.
int64_t instructionsPerPoint(mlir::Operation *op);

} // namespace tnp::codegen
