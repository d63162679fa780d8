// What a `#kernel.gpu` means for the loops of a graph. The pass that chooses one and the emitters
// that obey it both go by this.
#pragma once

#include "Codegen/GPU/GpuBuilder.h"
#include "Codegen/Kernels/NestSchedule.h"

namespace tnp::codegen {

/// Enough to fill every multiprocessor of a large GPU. Sums are cut by shape and by this alone, so
/// that they do not depend on the GPU.
inline constexpr int64_t kEnoughBlocks = 1024;

/// One thread does this much sooner than a block meets at a barrier.
inline constexpr int64_t kMaxSerialWork = 256;

/// Below 256 by 256 by 256, another launch or two would cost more than cuBLAS saves.
inline constexpr int64_t kMinLibraryProducts = int64_t{1} << 24;

/// Whether threads that are neighbours along `loop` find the elements of `access` in a few lines.
bool isCoalesced(const Node &access, LoopId loop);

/// The accesses under `roots` that a vector along `loop` makes wider. There are none if that loop
/// cannot be in the lanes.
llvm::SmallVector<const Node *> contiguousAccesses(Nodes roots, LoopId loop);
/// The most lanes that `loop` can have, with each of those accesses aligned to its whole width.
int64_t maxLanes(const KernelGraph &graph, Nodes roots, LoopId loop);
/// `loops`, with as many lanes along the last as those accesses gain by.
NestSchedule vectorizeForThreads(const KernelGraph &graph, llvm::ArrayRef<LoopId> loops,
                                 Nodes roots);

/// The loads that are contiguous along `across`, and far from it along `along`.
llvm::SmallVector<const Node *> transposedLoads(const KernelGraph &graph, LoopId across,
                                                LoopId along);

/// The reductions whose terms threads can share: those that each thread is sure to get to.
llvm::SmallVector<const Node *> sharedReductions(const KernelGraph &graph);

/// Whether a thread may take the terms of `reduction` in any order. Ties make that wrong for some.
bool canReorderTerms(const Node &reduction);

bool suitsTensorCores(const Node &contraction);

/// Whether one block does all of the kernel, or its tile of a sweep. Outside a sweep, that is for a
/// map or a reduction whose run-time extents have small bounds. Its grid is then known, so that it
/// can merge with other launches.
bool runsOnOneBlock(const KernelGraph &graph);

/// The most points that `loops` have, which is known for a tile too, and on one block.
Int maxPointsOf(const KernelGraph &graph, llvm::ArrayRef<LoopId> loops);

/// The `size` threads that work on one result. They lie `stride` apart, between those of the
/// neighbouring results. Both are powers of two.
struct ThreadGroup {
  /// For so many results, each of so many steps. If the steps lie side by side, so do the threads.
  static ThreadGroup of(Int results, Int steps, bool alongTerms, bool onOneBlock);

  Int span() const { return stride * size; }
  Int blocksFor(Int results) const { return ceilDiv(results, kBlockThreads / size); }

  Int size, stride;
};

/// How the threads of a launch share the terms of its reductions.
struct ReductionGrid {
  /// What suits `graph`, if its shared reductions run as `nests` say.
  static ReductionGrid of(const KernelGraph &graph, llvm::ArrayRef<NestSchedule> nests,
                          bool alongTerms);

  ThreadGroup group;
  /// The groups that share a result, each in another block.
  Int chunks;
};

/// Fails, with a diagnostic, unless the kernel of `graph` has a GPU's schedule that fits its loops.
mlir::LogicalResult verifyGpuSchedule(const KernelGraph &graph);

} // namespace tnp::codegen
