// What a `#kernel.cpu` means for the loops of a graph. The pass that chooses one and the emitters
// that obey it both go by this.
#pragma once

#include "Codegen/Kernels/NestSchedule.h"

namespace tnp::codegen {

/// The loop of run-time extent that `short_rows` is about: that of the kernel's reductions, or if
/// there is none such, the innermost one over its results. Reductions of several have none.
std::optional<LoopId> rowLoopOf(const KernelGraph &graph);

/// Into how many tasks of `taskWork`, up to `limit`, so much `KernelGraph::work` is cut.
Int countTasks(Int work, int64_t taskWork, Int limit);
/// What each task takes of the loops of `results`, for a schedule that has no tile. No loop may be
/// empty.
llvm::SmallVector<Int> tileFor(const KernelGraph &graph, const NestSchedule &results,
                               int64_t taskWork);
/// How many of `tile` cover `extent`, which is not 0.
inline Int countTiles(Int extent, Int tile) {
  return decideLess(tile, extent) == false ? 1 : ceilDiv(extent, tile);
}
/// What a tile's size along the loop at `depth` must be a multiple of.
int64_t grainOf(const NestSchedule &results, size_t depth);

/// The loops of a scatter whose windows may meet. Those that are one element thick along an axis
/// can only meet if they start at the same place there, so each thread can take some of those
/// places, and apply their updates in order.
struct SplitScatter {
  /// There is none if the scatter has no such axis, or its windows are single elements.
  static std::optional<SplitScatter> of(const KernelGraph &graph);

  /// From window to window, and within one.
  llvm::ArrayRef<LoopId> startLoops, windowLoops;
  /// The thin axis of the target, and where a window starts along it.
  int64_t axis;
  Use start;
};

/// Fails, with a diagnostic, unless the kernel of `graph` has a CPU's schedule that fits its loops.
mlir::LogicalResult verifyCpuSchedule(KernelGraph &graph);

} // namespace tnp::codegen
