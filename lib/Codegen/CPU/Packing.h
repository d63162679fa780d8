// Loads whose lanes lie far apart, and the packed buffers that they can go through instead.
//
// The cost model and the emitters both ask here, so a schedule costs what its code does.
#pragma once

#include "Codegen/Kernels/NestSchedule.h"

namespace tnp::codegen {

/// The side of the tiles in which loads are transposed: a few cache lines either way.
inline constexpr int64_t kTransposedTile = 32;

/// Whether lanes that lie `stride` apart are wider accesses and a shuffle.
bool isShuffled(Int stride);

/// Whether `load` is invariant in the loop `around`, so that it pays to pack what it gives at
/// `width` lanes of `vectorLoop` and all points of `inner` before that loop.
bool isPackedBefore(const KernelGraph &graph, const Node &load, LoopId vectorLoop, int64_t width,
                    LoopId around, llvm::ArrayRef<LoopId> inner);

/// The loads under `roots` that `schedule` transposes, tile by tile.
llvm::SmallVector<const Node *> transposedLoads(const KernelGraph &graph,
                                                const NestSchedule &schedule, Nodes roots);

/// The schedule that has the last of `loops` in the lanes, and transposes what runs across them.
NestSchedule vectorizeLast(const KernelGraph &graph, llvm::ArrayRef<LoopId> loops,
                           llvm::ArrayRef<int64_t> widths, Nodes roots);

} // namespace tnp::codegen
