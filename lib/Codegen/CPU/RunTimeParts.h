// The parts of a loop between edges of insertions that are known only at run time.
//
// Even the order of such edges may not be known: after `x[a:b] = 0` and `x[c:d] = 1` it is any of
// six. So it is guessed, and a part is only the counters that are past all the edges guessed to lie
// before it, and short of all the others. A right guess leaves nothing between the parts. A wrong
// one leaves gaps, where each element finds its sides for itself.
//
//   guessed   0 ---- a ------ b --- c ------ d ---- n
//   it is     0 ---- a --- c == b ---------- d ---- n     == is in no part
#pragma once

#include "Codegen/Kernels/KernelGraph.h"
#include "Codegen/Loops/LoopBuilder.h"

namespace tnp::codegen {

/// Shorter parts, such as the edges of a wide stencil, share one scalar loop that branches.
inline constexpr int64_t kMinVectorPart = 4;

/// The bounds of insertions that `loop` alone decides.
llvm::SmallVector<const Bound *> boundsAlong(const KernelGraph &graph, LoopId loop);
/// Whether there are any, and one of them or the loop's extent is no number.
bool hasRunTimeEdges(const KernelGraph &graph, LoopId loop);
/// The distinct counters at which one of those bounds may begin or cease to hold, inside the loop.
llvm::SmallVector<Extent> edgesOf(const KernelGraph &graph, LoopId loop);

struct RunTimePart {
  /// What it has of `range`. That may be empty, but is never reversed.
  Range within(const KernelGraph &graph, Range range) const;

  /// Its counters are at least each of `begins`, and below each of `ends`.
  llvm::SmallVector<Extent, 1> begins, ends;
  Sides sides;
  int64_t likelyLength;
  /// Whether it surely starts where the part before it ends, or the first one where the loop does.
  bool followsClosely;
};

/// The parts that may be long enough for vectors, in their likely order.
llvm::SmallVector<RunTimePart> runTimePartsOf(const KernelGraph &graph, LoopId loop);

} // namespace tnp::codegen
