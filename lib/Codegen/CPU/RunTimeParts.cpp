// Orders a loop's edges by proofs where it can, and else by estimates.
#include "Codegen/CPU/RunTimeParts.h"

#include "Kernel/Symbols.h"

using namespace mlir;

namespace tnp::codegen {

/// Edges are ordered as they lie in a long axis, since it is there that vectors matter.
constexpr int64_t kLongAxis = 4096;
/// Where the order is a guess, each part brings a copy of the whole kernel for the gap before it.
/// This many are what two slices make.
constexpr size_t kMaxGuessedParts = 5;

SmallVector<const Bound *> boundsAlong(const KernelGraph &graph, LoopId loop) {
  SmallVector<const Bound *> bounds;
  for (const Node &node : graph.nodes())
    for (const Bound &bound : node.bounds)
      if (bound.dependsOnlyOn(loop))
        bounds.push_back(&bound);
  return bounds;
}

bool hasRunTimeEdges(const KernelGraph &graph, LoopId loop) {
  return llvm::any_of(boundsAlong(graph, loop), [&](const Bound *bound) {
    return !graph.extent(loop).known() || !bound->index.offset.is_static() ||
           !bound->size.is_static();
  });
}

static bool surelyAtMost(Extent a, Extent b) { return surely(core::isAtMost(a, b)); }

static const Extent *findEdge(ArrayRef<Extent> edges, Extent edge) {
  return llvm::find_if(edges, [&](Extent each) { return core::areIdentical(each, edge); });
}

SmallVector<Extent> edgesOf(const KernelGraph &graph, LoopId loop) {
  SmallVector<Extent> edges;
  for (const Bound *bound : boundsAlong(graph, loop)) {
    const Interval counters = bound->counters();
    for (const Extent edge : {counters.begin, counters.end})
      if (findEdge(edges, edge) == edges.end() && !surelyAtMost(edge, 0) &&
          !surelyAtMost(graph.counters(loop).end, edge))
        edges.push_back(edge);
  }
  return edges;
}

/// A guess. It is no order that `sort` could use, since proofs and estimates may disagree.
static bool likelyPrecedes(Extent a, Extent b) {
  if (surelyAtMost(b, a))
    return false;
  return surelyAtMost(a, b) || typicalValueOf(a, kLongAxis) < typicalValueOf(b, kLongAxis);
}

/// Estimates say little about a difference of two symbols, so that counts as long.
static bool mayBeLong(Extent length) {
  return !surely(core::isBelow(length, kMinVectorPart)) &&
         (kernel::symbolsIn(length).size() > 1 ||
          typicalValueOf(length, kLongAxis) >= kMinVectorPart);
}

Range RunTimePart::within(const KernelGraph &graph, Range range) const {
  Int begin = range.begin, end = range.end;
  for (const Extent edge : begins)
    begin = max(begin, graph.valueOf(edge));
  for (const Extent edge : ends)
    end = min(end, graph.valueOf(edge));
  if (!begins.empty())
    begin = min(begin, range.end);
  return {begin, max(end, begin)};
}

SmallVector<RunTimePart> runTimePartsOf(const KernelGraph &graph, LoopId loop) {
  SmallVector<Extent> edges;
  for (const Extent edge : edgesOf(graph, loop))
    edges.insert(llvm::find_if(edges, [&](Extent other) { return likelyPrecedes(edge, other); }),
                 edge);
  const bool isOrderSure =
      llvm::all_of(llvm::zip(edges, llvm::drop_begin(edges, edges.empty() ? 0 : 1)),
                   [](auto pair) { return std::apply(surelyAtMost, pair); });

  SmallVector<RunTimePart> parts;
  bool follows = true;
  for (const size_t passed : llvm::seq(edges.size() + 1)) {
    const ArrayRef<Extent> before = ArrayRef(edges).take_front(passed),
                           after = ArrayRef(edges).drop_front(passed);
    const Extent length = (after.empty() ? graph.counters(loop).end : after.front()) -
                          (before.empty() ? 0 : before.back());
    if (!mayBeLong(length)) {
      follows = false;
      continue;
    }
    const auto isPast = [&](Extent edge) {
      return findEdge(before, edge) != before.end() ||
             (findEdge(after, edge) == after.end() && surelyAtMost(edge, 0));
    };
    RunTimePart &part = parts.emplace_back();
    part.begins.append(before.end() - (isOrderSure && passed > 0 ? 1 : passed), before.end());
    part.ends.append(after.begin(),
                     isOrderSure && !after.empty() ? after.begin() + 1 : after.end());
    for (const Bound *bound : boundsAlong(graph, loop))
      part.sides.emplace_back(bound,
                              isPast(bound->counters().begin) && !isPast(bound->counters().end));
    part.likelyLength = typicalValueOf(length, kLongAxis);
    part.followsClosely = std::exchange(follows, isOrderSure);
  }
  while (!isOrderSure && parts.size() > kMaxGuessedParts)
    parts.erase(std::ranges::min_element(parts, {}, &RunTimePart::likelyLength));
  return parts;
}

} // namespace tnp::codegen
