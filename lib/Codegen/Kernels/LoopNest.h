// The loops that a kernel's ops run in.
//
// Fusion follows ops from a kernel's results back to its arguments, to count how often each would
// be evaluated. The emitters do the same, to evaluate them. Both take their loops from here, so
// that what fusion has paid for is what is emitted.
#pragma once

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Int.h"

#include <set>

namespace tnp::codegen {

/// A place in a kernel at which a tensor's element is needed.
struct Point {
  Point at(Position other) const { return {std::move(other), reductionDepth, branch}; }

  Position position;
  /// How many reductions lie around it, not counting those that are unrolled.
  int reductionDepth = 0;
  /// The side of an `insert_slice` that it lies on, or 0. Only one side runs for each element.
  unsigned branch = 0;
};

class LoopNest {
public:
  /// Adds a loop to `loops`, and gives its counter. An extent of 1 needs no loop, and gives 0.
  LinearIndex addLoop(Int extent, llvm::SmallVectorImpl<LoopId> &loops);
  /// The same for each of `extents`. From `firstUnrolled` on, they are unrolled instead.
  Position addLoops(llvm::ArrayRef<Int> extents, size_t firstUnrolled,
                    llvm::SmallVectorImpl<LoopId> &loops);
  /// A loop of extent 1, for an emitter that needs more loops than the kernel has.
  LoopId addUnitLoop();

  /// A point inside the loops of an op.
  struct Iteration {
    Point point;
    /// The loops over its terms, unless it has none or they are unrolled.
    llvm::SmallVector<LoopId> loops;
    /// Whether other reductions may run in those loops too.
    bool isShared = false;
  };
  /// Where `op` runs to give its element at `result`. `terms` are the extents of what it reduces.
  ///
  /// Outermost reductions of the same extents share their loops, and so all that their terms have
  /// in common. A caller who knows that some need others gives them different `heights`.
  Iteration enter(mlir::linalg::LinalgOp op, const Point &result, llvm::ArrayRef<Int> terms,
                  int height = 0);
  /// `point`, on a side of its own of an `insert_slice`.
  Point branchOff(Point point);
  unsigned countBranches() const { return branches; }

  /// The loops that `position` moves along, less those that are unrolled.
  std::set<LoopId> loopsOf(const Position &position) const;
  /// `position` for each iteration of the unrolled loops that it moves along, in row-major order.
  llvm::SmallVector<Position, 1> copiesOf(const Position &position) const;
  int64_t countCopies(const Position &position) const;

  size_t size() const { return all.size(); }
  Int extent(LoopId loop) const { return all[loop].extent; }
  /// Every counter that `loop` can have.
  Interval counters(LoopId loop) const { return countersBelow(extent(loop)); }
  /// Makes `inner` run on through all the iterations of `outer`.
  void merge(LoopId outer, LoopId inner) { all[inner].extent = extent(outer) * extent(inner); }

private:
  struct Loop {
    Int extent;
    bool isUnrolled;
  };
  struct SharedLoops {
    Position counters;
    llvm::SmallVector<LoopId> loops;
    size_t results = 0;
  };

  static Interval countersBelow(Int extent) { return {0, extent.expression().value_or(0)}; }
  std::set<LoopId> loopsOf(const Position &position, bool unrolled) const;

  llvm::SmallVector<Loop> all;
  /// By what their reductions have in common: a height, the loops around them, and their counters.
  std::map<std::tuple<int, std::set<LoopId>, std::vector<Interval>>, SharedLoops> shared;
  unsigned branches = 0;
};

/// The first of the last few axes of `shape` that are short enough to unroll; its rank if none is.
size_t firstUnrolledAxis(llvm::ArrayRef<int64_t> shape);

} // namespace tnp::codegen
