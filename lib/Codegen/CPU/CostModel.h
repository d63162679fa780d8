// Chooses the order of a nest's loops, the one that goes into the vector lanes, and their number.
#pragma once

#include "Codegen/CPU/Target.h"
#include "Codegen/Kernels/NestSchedule.h"

namespace tnp::codegen {

class CostModel {
public:
  CostModel(const KernelGraph &graph, CpuTarget target) : graph(graph), target(target) {}

  /// The cheapest way to evaluate `roots` at every point of `loops`. It vectorizes one of them, or
  /// none, which leaves the lanes to the reductions within. If the nest `reduces`, its points wait
  /// for each other.
  NestSchedule schedule(llvm::ArrayRef<LoopId> loops, Nodes roots, bool reduces) const;

private:
  struct Choice {
    NestSchedule schedule;
    double cost;
  };

  Choice choose(llvm::ArrayRef<LoopId> loops, Nodes roots, bool reduces) const;
  llvm::SmallVector<int64_t, 2> widthsFor(LoopId loop, Nodes roots, bool reduces) const;
  double costOf(const NestSchedule &nest, Nodes roots) const;
  double costOfAccess(const NestSchedule &nest, const Node &access, Nodes transposed) const;
  double iterationsOf(const NestSchedule &nest, llvm::ArrayRef<LoopId> loops) const;

  const KernelGraph &graph;
  CpuTarget target;
};

} // namespace tnp::codegen
