// Cuts a loop into parts that need no mask and no branch between their lanes.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"
#include "Codegen/Loops/LoopBuilder.h"

namespace tnp::codegen {

// The edges of a kernel's insertions cut a loop into *parts*. Within one, each insertion stays on
// one side, as far as that loop decides.

/// How many edges may lie inside `loop`.
size_t countEdges(const KernelGraph &graph, LoopId loop);
/// The part of `loop` that is likely the longest, if it has several.
std::optional<Segment> longestPartOf(const KernelGraph &graph, LoopId loop);

/// Covers `span`, part by part, with vectors of `widths.front()` lanes. What is left of a part is
/// one narrower vector if its length is known, or else goes to each other width and to single
/// elements. If the loop `mayRepeat` work, a long part ends with an overlapping vector instead.
llvm::SmallVector<Segment> cover(const KernelGraph &graph, LoopId loop, const Span &span,
                                 llvm::ArrayRef<int64_t> widths, bool mayRepeat = false);

} // namespace tnp::codegen
