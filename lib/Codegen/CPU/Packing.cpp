// Which strided loads can be packed, within the room that the workspace has for them.
#include "Codegen/CPU/Packing.h"

#include "Codegen/Loops/LoopBuilder.h"

using namespace mlir;

namespace tnp::codegen {

/// A packed buffer leaves half of the first-level cache to the rest, and is read a few times.
constexpr int64_t kMaxPackedBytes = 16 << 10, kMinReuse = 3;
/// Over fewer elements either way, the edges of the tiles are all there is.
constexpr int64_t kMinTransposedExtent = 16;
/// These keep the transposed tiles within the workspace.
constexpr size_t kMaxTransposed = 3;
constexpr int64_t kMaxTransposedRowBytes = 512;

bool isShuffled(Int stride) {
  const std::optional<int64_t> step = stride.known();
  return step && std::abs(*step) <= kMaxShuffledStride;
}

/// A load that nothing keeps from being done early, and whose lanes do not lie side by side.
static bool isMovableAndStrided(const Node &node, LoopId vectorLoop) {
  return node.kind == Node::Kind::Load && !node.isGuarded && node.starts().empty() &&
         node.variesAlong(vectorLoop) && !node.address.strideAlong(vectorLoop).is(1);
}

bool isPackedBefore(const KernelGraph &graph, const Node &load, LoopId vectorLoop, int64_t width,
                    LoopId around, ArrayRef<LoopId> inner) {
  Int bytes = width * load.bytes();
  for (const LoopId loop : inner) {
    // Only a whole loop is packed, and not a tile of one.
    if (graph.span(loop).grain != 0)
      return false;
    bytes = bytes * (graph.extent(loop).bound().value_or(kMaxPackedBytes));
  }
  return isMovableAndStrided(load, vectorLoop) && !load.variesAlong(around) &&
         graph.likelyTripCount(around) >= kMinReuse && bytes.isAtMost(kMaxPackedBytes);
}

SmallVector<const Node *> transposedLoads(const KernelGraph &graph, const NestSchedule &schedule,
                                          Nodes roots) {
  if (!schedule.transposes)
    return {};
  const LoopId along = schedule.loops.back(), across = schedule.loops[schedule.loops.size() - 2];
  if (std::min(graph.likelyTripCount(across), graph.likelyTripCount(along)) < kMinTransposedExtent)
    return {};
  // A tile is filled outside the loop of a running combination.
  const auto isInner = [&](LoopId loop) {
    return llvm::any_of(roots,
                        [&](const Node *root) { return llvm::is_contained(root->loops, loop); });
  };
  auto loads = llvm::filter_to_vector(reachable(roots, false), [&](const Node *node) {
    return isMovableAndStrided(*node, along) && llvm::none_of(node->varying, isInner) &&
           !isShuffled(node->address.strideAlong(along)) &&
           node->address.strideAlong(across).is(1) &&
           std::cmp_less_equal(node->bytes(), sizeof(int64_t)) &&
           schedule.widths.front() * node->bytes() <= kMaxTransposedRowBytes;
  });
  loads.truncate(std::min(loads.size(), kMaxTransposed));
  return loads;
}

NestSchedule vectorizeLast(const KernelGraph &graph, ArrayRef<LoopId> loops,
                           ArrayRef<int64_t> widths, Nodes roots) {
  NestSchedule plain{llvm::to_vector(loops), loops.back(), SmallVector<int64_t, 2>(widths)};
  for (const LoopId across : llvm::reverse(loops.drop_back())) {
    NestSchedule tiled = plain;
    llvm::erase(tiled.loops, across);
    tiled.loops.insert(tiled.loops.end() - 1, across);
    tiled.transposes = true;
    if (!transposedLoads(graph, tiled, roots).empty())
      return tiled;
  }
  return plain;
}

} // namespace tnp::codegen
