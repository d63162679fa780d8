// Chooses the order of loops, the one that goes into the vector lanes, their number, the loads that
// pass through tables, and the number of tasks.
#pragma once

#include "Codegen/CPU/Target.h"
#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// How to run a nest of loops.
struct Schedule {
  llvm::SmallVector<int64_t, 2> widthsOf(LoopId loop) const {
    return loop == laneLoop ? widths : llvm::SmallVector<int64_t, 2>{1};
  }

  /// Outermost first.
  llvm::SmallVector<LoopId> loops;
  std::optional<LoopId> laneLoop = {};
  /// The lanes of that loop: first as unrolled, then in one register.
  llvm::SmallVector<int64_t, 2> widths{1};
  /// Loads that are contiguous along the last loop but one. The last two loops then run in tiles,
  /// for which these are transposed first.
  llvm::SmallVector<const Node *> transposed = {};
  /// Whether it does no harm to visit a point twice.
  bool mayRepeat = false;
};

class CostModel {
public:
  /// Code that `isTask` already is not cut into further ones.
  CostModel(const KernelGraph &graph, CpuTarget target, bool isTask)
      : target(target), graph(graph), isTask(isTask) {}

  /// The cheapest way to evaluate `roots` at every point of `loops`. It vectorizes one of them, or
  /// none, which leaves the lanes to the reductions within.
  Schedule schedule(llvm::ArrayRef<LoopId> loops, Nodes roots, bool reduces) const;
  /// The way that has the last of `loops` in the lanes.
  Schedule alongLast(llvm::ArrayRef<LoopId> loops, llvm::ArrayRef<int64_t> widths,
                     Nodes roots) const;

  /// Whether to copy what `load` gives at `width` lanes and all points of `inner` into a table,
  /// before the loop `around`, which reads all that again on each iteration.
  bool packs(const Node &load, LoopId laneLoop, int64_t width, LoopId around,
             llvm::ArrayRef<LoopId> inner) const;

  /// Into how many tasks, up to `most`, it pays to cut so much of `KernelGraph::work`. The answer
  /// ignores the number of threads, so that a reduction's result does too.
  Int taskCount(Int work, Int most) const;

  const CpuTarget target;

private:
  struct Choice {
    Schedule schedule;
    double cost;
  };

  Choice choose(llvm::ArrayRef<LoopId> loops, Nodes roots, bool reduces) const;
  llvm::SmallVector<int64_t, 2> widthsFor(LoopId loop, Nodes roots, bool reduces) const;
  double costOf(const Schedule &nest, Nodes roots) const;
  double costOfAccess(const Schedule &nest, const Node &access) const;
  double iterationsOf(const Schedule &nest, llvm::ArrayRef<LoopId> loops) const;
  double likelyExtent(LoopId loop) const;

  const KernelGraph &graph;
  bool isTask;
};

} // namespace tnp::codegen
