// Chooses the loop that goes into the vector lanes, their number, and the number of tasks.
#pragma once

#include "Codegen/CPU/Target.h"
#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// How to run a nest of loops.
struct Schedule {
  /// Outermost first.
  llvm::SmallVector<LoopId> loops;
  /// The lanes of the innermost loop: first as unrolled, then in one register.
  llvm::SmallVector<int64_t, 2> widths{1};

  llvm::SmallVector<int64_t, 2> widthsAt(size_t depth) const {
    return depth + 1 == loops.size() ? widths : llvm::SmallVector<int64_t, 2>{1};
  }
};

class CostModel {
public:
  CostModel(const KernelGraph &graph, CpuTarget target) : graph(graph), target(target) {}

  /// The cheapest way to evaluate `roots` at every point of `loops`. It vectorizes one of them, or
  /// none, which leaves the lanes to the reductions within.
  Schedule schedule(llvm::ArrayRef<LoopId> loops, llvm::ArrayRef<const Node *> roots,
                    bool reduces) const;

  /// Roughly how many scalar instructions it takes to evaluate `roots` at every point of `loops`.
  Int work(llvm::ArrayRef<LoopId> loops, llvm::ArrayRef<const Node *> roots) const;

  /// Into how many tasks, up to `most`, it pays to cut that much work. The answer ignores the
  /// number of threads, so that a reduction's result does too.
  static Int taskCount(Int work, Int most);

private:
  struct Lanes {
    LoopId loop;
    double count;
  };
  struct Choice {
    std::optional<LoopId> vectorLoop;
    double cost;
  };

  Choice choose(llvm::ArrayRef<LoopId> loops, llvm::ArrayRef<const Node *> roots,
                bool reduces) const;
  double costPerPoint(llvm::ArrayRef<const Node *> roots, std::optional<Lanes> lanes) const;
  double likelyExtent(LoopId loop) const;
  double likelyTrips(llvm::ArrayRef<LoopId> loops) const;
  int64_t registerLanes(llvm::ArrayRef<const Node *> roots, LoopId loop) const;

  const KernelGraph &graph;
  CpuTarget target;
};

/// The nodes that give the operands of `node`.
llvm::SmallVector<const Node *> operandsOf(const Node &node);

} // namespace tnp::codegen
