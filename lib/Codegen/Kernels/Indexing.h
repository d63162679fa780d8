// Where in a tensor a kernel reads, as a linear function of the kernel's loops.
//
// Every indexing map that the lowering makes is linear, and linear maps compose. So however many
// views lie between a loop and a buffer, the address moves by a fixed stride along that loop.
#pragma once

#include "Kernel/Fusible.h"

#include <map>

namespace tnp::codegen {

using kernel::fillOf, kernel::isFusible, kernel::reducesInLoop;

using LoopId = unsigned;

/// `offset`, plus each loop's counter times its step. No step is zero.
struct LinearIndex {
  static LinearIndex along(LoopId loop) { return {0, {{loop, 1}}}; }
  /// Adds `factor` times `other`.
  void add(const LinearIndex &other, int64_t factor = 1);

  int64_t offset = 0;
  std::map<LoopId, int64_t> steps;

  friend auto operator<=>(const LinearIndex &, const LinearIndex &) = default;
};

/// An index for each axis of a tensor, or for each loop of a linalg op.
using Position = std::vector<LinearIndex>;

/// From `begin` up to but without `end`.
struct Interval {
  int64_t length() const { return end - begin; }
  bool contains(Interval other) const { return begin <= other.begin && other.end <= end; }
  bool overlaps(Interval other) const { return begin < other.end && other.begin < end; }

  int64_t begin, end;

  friend auto operator<=>(const Interval &, const Interval &) = default;
};

/// The least interval that holds `index` while each loop stays within its `counters`.
Interval valuesOf(const LinearIndex &index, llvm::function_ref<Interval(LoopId)> counters);

/// The condition that `index` is at least 0, and less than `size`.
struct Bound {
  bool dependsOnlyOn(LoopId loop) const {
    return index.steps.size() == 1 && index.steps.contains(loop);
  }
  /// The counters for which it holds, if it depends on one loop only.
  Interval counters() const;

  LinearIndex index;
  int64_t size;
};

/// The point of `op`'s iteration space that gives its result at `result`. `terms` has the index for
/// each of the op's reduction loops.
Position iterationAt(mlir::linalg::LinalgOp op, const Position &result, const Position &terms);

/// Where `op` reads `operand` at the point `iteration`.
Position operandAt(mlir::linalg::LinalgOp op, mlir::OpOperand *operand, const Position &iteration);

/// Where `op` reads its source for its result at `result`, and the bounds within which it does.
std::pair<Position, llvm::SmallVector<Bound>> sourceAt(mlir::tensor::InsertSliceOp op,
                                                       Position result);

/// The extents of the reduction loops of `op`.
llvm::SmallVector<int64_t> reducedExtentsOf(mlir::linalg::LinalgOp op);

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
