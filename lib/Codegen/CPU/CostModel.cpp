// Counts instructions, as a stand-in for time.
#include "Codegen/CPU/CostModel.h"

#include "Codegen/CPU/Packing.h"
#include "Codegen/CPU/Segments.h"

#include <cmath>

using namespace mlir;

namespace tnp::codegen {

/// A lane that is loaded by itself takes a load and a shuffle.
constexpr double kStridedLaneCost = 1.5;
/// A transposed vector is loaded, shuffled, stored and loaded again.
constexpr double kTransposedCost = 3;
/// Combining the lanes of an accumulator: a chain of shuffles, each waiting for the last.
constexpr double kHorizontalCost = 12;
/// A step of a scalar reduction waits for the one before, for as long as this many instructions
/// take.
constexpr double kCombineLatency = 6;
/// Lanes that are not innermost skip through the result, so they must save this much elsewhere.
constexpr double kOuterLanesHandicap = 1.5;
/// Bodies up to these sizes are unrolled four and two times; larger ones would spill.
constexpr int64_t kTinyBody = 32, kSmallBody = 96;
/// What runs this many times less often than the rest has no say in the number of lanes.
constexpr double kRarely = 8;

double CostModel::iterationsOf(const NestSchedule &nest, ArrayRef<LoopId> loops) const {
  double iterations = 1;
  for (const LoopId loop : loops) {
    if (loop != nest.vectorLoop) {
      iterations *= graph.likelyTripCount(loop);
      continue;
    }
    // Each edge of a slice ends in a vector that is not full.
    const auto edges = static_cast<double>(countEdges(graph, loop));
    iterations *= std::min(
        std::ceil(graph.likelyTripCount(loop) / static_cast<double>(nest.widths.back())) + edges,
        graph.likelyTripCount(loop));
  }
  return iterations;
}

/// Those of `loops` that `node` cannot be hoisted out of.
static ArrayRef<LoopId> loopsAround(const Node &node, ArrayRef<LoopId> loops) {
  while (!loops.empty() && !node.isStore() && !node.variesAlong(loops.back()))
    loops = loops.drop_back();
  return loops;
}

/// In loads or stores of one register.
double CostModel::costOfAccess(const NestSchedule &nest, const Node &access,
                               Nodes transposed) const {
  const ArrayRef<LoopId> loops = loopsAround(access, nest.loops);
  const double iterations = iterationsOf(nest, loops);
  if (!nest.vectorLoop || !access.variesAlong(*nest.vectorLoop))
    return iterations;
  const LoopId vectorLoop = *nest.vectorLoop;
  const Int stride = access.address.strideAlong(vectorLoop);
  const bool isEven = access.isEvenAlong(vectorLoop);
  if (isEven && stride.is(1))
    return iterations;
  if (llvm::is_contained(transposed, &access))
    return iterations * kTransposedCost;

  // Lane by lane, unless a shuffle or a packed buffer does better.
  double each =
      std::min(static_cast<double>(nest.widths.back()), graph.likelyTripCount(vectorLoop)) *
      kStridedLaneCost;
  if (isEven && isShuffled(stride) && (!access.isStore() || graph.stores().size() > 1))
    each = std::min(each, 1 + std::abs(static_cast<double>(stride.known().value_or(0))));
  for (const auto *around = llvm::find(loops, vectorLoop); around != loops.end(); ++around) {
    const auto inner = llvm::filter_to_vector(
        ArrayRef(around + 1, loops.end()), [&](LoopId loop) { return access.variesAlong(loop); });
    if (isPackedBefore(graph, access, vectorLoop, nest.widths.front(), *around, inner))
      return iterations + iterations * each / graph.likelyTripCount(*around);
  }
  return iterations * each;
}

double CostModel::costOf(const NestSchedule &nest, Nodes roots) const {
  const SmallVector<const Node *> transposed = transposedLoads(graph, nest, roots);
  // Each iteration also counts and branches.
  double cost = iterationsOf(nest, nest.loops);
  for (const Node *node : reachable(roots, false)) {
    const auto own = static_cast<double>(instructionsOf(*node));
    const ArrayRef<LoopId> loops = loopsAround(*node, nest.loops);
    if (node->buffer) {
      cost += own * costOfAccess(nest, *node, transposed);
    } else if (node->kind != Node::Kind::Reduce) {
      cost += own * iterationsOf(nest, loops);
    } else if (nest.vectorLoop && llvm::is_contained(loops, *nest.vectorLoop)) {
      // Each lane has a result of its own, so the terms are taken one by one.
      const NestSchedule inner{llvm::to_vector(llvm::concat<const LoopId>(loops, node->loops)),
                               nest.vectorLoop, nest.widths};
      cost += own * iterationsOf(inner, inner.loops) + costOf(inner, operandsOf(*node));
    } else {
      // The lanes are free for its terms, and must be combined at the end.
      const Choice choice = choose(node->loops, operandsOf(*node), true);
      const double horizontal = choice.schedule.vectorLoop
                                    ? kHorizontalCost * static_cast<double>(node->identities.size())
                                    : 0;
      cost += iterationsOf(nest, loops) *
              (choice.cost + own * iterationsOf(choice.schedule, node->loops) + horizontal);
    }
  }
  return cost;
}

SmallVector<int64_t, 2> CostModel::widthsFor(LoopId loop, Nodes roots, bool reduces) const {
  const SetVector<const Node *> nodes = reachable(roots, true);
  const auto frequencyOf = [&](const Node *node) {
    return iterationsOf({}, llvm::to_vector(node->varying));
  };
  double highest = 0;
  for (const Node *node : nodes)
    highest = std::max(highest, frequencyOf(node));
  int64_t widest = 1, body = 0;
  size_t accumulators = reduces ? roots.size() : 0;
  for (const Node *node : nodes) {
    accumulators = std::max(accumulators, node->identities.size());
    if (frequencyOf(node) * kRarely < highest)
      continue;
    body += instructionsOf(*node);
    if (node->variesAlong(loop) || llvm::is_contained(roots, node))
      widest = std::clamp<int64_t>(node->bytes(), widest, sizeof(int64_t));
  }

  // Unrolling is a wider vector. Its point is to overlap the steps of a reduction, or of a long
  // formula, that would otherwise wait for each other.
  int64_t copies = body > kSmallBody ? 1 : accumulators > 0 && body <= kTinyBody ? 4 : 2;
  while (copies > 1 && std::cmp_greater(copies * accumulators, target.vectorRegisters() / 2))
    copies /= 2;
  int64_t lanes = target.vectorBytes / widest;
  if (const Span &span = graph.span(loop); span.grain != 0) {
    lanes = std::min<int64_t>(lanes, std::bit_floor<uint64_t>(span.longest.value_or(lanes)));
    while (copies > 1 && span.grain % lanes == 0 && span.grain % (copies * lanes) != 0)
      copies /= 2;
  }
  return {copies * lanes, lanes};
}

CostModel::Choice CostModel::choose(ArrayRef<LoopId> loops, Nodes roots, bool reduces) const {
  const NestSchedule scalar{llvm::to_vector(loops)};
  Choice best{scalar, costOf(scalar, roots) +
                          (reduces ? kCombineLatency * iterationsOf(scalar, loops) : 0)};
  const auto consider = [&](const NestSchedule &candidate, double handicap) {
    if (const double cost = handicap * costOf(candidate, roots); cost < best.cost)
      best = {candidate, cost};
  };
  for (const LoopId loop : llvm::reverse(loops)) {
    if (!graph.canVectorize(loop))
      continue;
    NestSchedule inLanes{scalar.loops, loop, widthsFor(loop, roots, reduces)};
    llvm::erase(inLanes.loops, loop);
    inLanes.loops.push_back(loop);
    if (inLanes.widths.front() == 1)
      continue;
    consider(reduces ? inLanes : vectorizeLast(graph, inLanes.loops, inLanes.widths, roots), 1);
    if (!reduces && loops.size() > 1) {
      // With the lanes one loop further out, the innermost loop reuses what they have loaded.
      std::swap(inLanes.loops.back(), inLanes.loops[loops.size() - 2]);
      consider(inLanes, kOuterLanesHandicap);
    }
  }
  return best;
}

NestSchedule CostModel::schedule(ArrayRef<LoopId> loops, Nodes roots, bool reduces) const {
  return choose(loops, roots, reduces).schedule;
}

} // namespace tnp::codegen
