// Counts instructions, as a stand-in for time.
#include "Codegen/CPU/CostModel.h"

#include <cmath>

using namespace mlir;

namespace tnp::codegen {

/// What a run-time extent is taken to be: long enough to fill vectors.
constexpr double kUnknownExtent = 256;
/// A lane that is loaded by itself takes a load and a shuffle.
constexpr double kStridedLaneCost = 1.5;
/// Combining the lanes of an accumulator: a chain of shuffles, each waiting for the last.
constexpr double kHorizontalCost = 12;
/// A step of a scalar reduction waits for the one before, for as long as this many instructions
/// take.
constexpr double kCombineLatency = 6;
/// A load or store is worth several instructions once it misses the first-level cache.
constexpr int64_t kAccessWork = 2;
/// About 5 us of vector code. Handing a task to another core costs 1 or 2.
constexpr int64_t kWorkPerTask = int64_t{128} << 10;
/// Bodies up to these sizes are unrolled four and two times; larger ones would spill.
constexpr int64_t kTinyBody = 32, kSmallBody = 96;

SmallVector<const Node *> operandsOf(const Node &node) {
  return llvm::map_to_vector(node.operands, [](Use use) { return use.node; });
}

/// `roots` and the nodes that they need, inside reductions too if `deep`.
static SetVector<const Node *> reachable(ArrayRef<const Node *> roots, bool deep) {
  SetVector<const Node *> found(roots.begin(), roots.end());
  for (size_t next = 0; next < found.size(); ++next)
    if (deep || found[next]->kind != Node::Kind::Reduce)
      found.insert_range(operandsOf(*found[next]));
  return found;
}

static int64_t instructionsOf(const Node &node) {
  return (node.op ? instructionsPerPoint(node.op) : 0) + (node.buffer ? kAccessWork : 0);
}

double CostModel::likelyExtent(LoopId loop) const {
  const std::optional<int64_t> known = graph.extent(loop).known();
  return known ? static_cast<double>(*known) : kUnknownExtent;
}

double CostModel::likelyTrips(ArrayRef<LoopId> loops) const {
  double trips = 1;
  for (LoopId loop : loops)
    trips *= likelyExtent(loop);
  return trips;
}

int64_t CostModel::registerLanes(ArrayRef<const Node *> roots, LoopId loop) const {
  int64_t widestBits = 8;
  for (const Node *node : reachable(roots, true)) {
    const Type type =
        node->op ? getElementTypeOrSelf(node->op->getResult(0)) : node->buffer->element;
    if (node->variesAlong(loop) || llvm::is_contained(roots, node))
      widestBits = std::clamp<int64_t>(type.getIntOrFloatBitWidth(), widestBits, 64);
  }
  return target.vectorBytes * 8 / widestBits;
}

double CostModel::costPerPoint(ArrayRef<const Node *> roots, std::optional<Lanes> lanes) const {
  double cost = 1;
  for (const Node *node : reachable(roots, false)) {
    const bool inLanes = lanes && node->variesAlong(lanes->loop);
    const auto own = static_cast<double>(instructionsOf(*node));
    if (node->kind == Node::Kind::Reduce)
      cost += inLanes ? likelyTrips(node->loops) * (own + costPerPoint(operandsOf(*node), lanes))
                      : choose(node->loops, operandsOf(*node), true).cost;
    else if (inLanes && node->buffer &&
             !(node->address.strideAlong(lanes->loop).is(1) && node->isEvenAlong(lanes->loop)))
      cost += lanes->count * kStridedLaneCost * own;
    else
      cost += own;
  }
  return cost;
}

CostModel::Choice CostModel::choose(ArrayRef<LoopId> loops, ArrayRef<const Node *> roots,
                                    bool reduces) const {
  const double trips = likelyTrips(loops);
  Choice best{std::nullopt,
              trips * (costPerPoint(roots, std::nullopt) + (reduces ? kCombineLatency : 0))};
  for (LoopId loop : llvm::reverse(loops)) {
    const auto available = static_cast<double>(registerLanes(roots, loop));
    const double extent = likelyExtent(loop), lanes = std::min(available, extent);
    const double row = std::ceil(extent / lanes) * costPerPoint(roots, Lanes{loop, lanes});
    const double cost = trips / extent * (row + (reduces ? kHorizontalCost : 0));
    if (cost < best.cost)
      best = {loop, cost};
  }
  return best;
}

Schedule CostModel::schedule(ArrayRef<LoopId> loops, ArrayRef<const Node *> roots,
                             bool reduces) const {
  Schedule result{llvm::to_vector(loops)};
  const std::optional<LoopId> vectorLoop = choose(loops, roots, reduces).vectorLoop;
  if (!vectorLoop)
    return result;
  llvm::erase(result.loops, *vectorLoop);
  result.loops.push_back(*vectorLoop);

  // Unrolling is a wider vector. Its point is to overlap the steps of a reduction, or of a long
  // formula, that would otherwise wait for each other.
  int64_t body = 0;
  for (const Node *node : reachable(roots, true)) {
    body += instructionsOf(*node);
    reduces |= node->kind == Node::Kind::Reduce;
  }
  const int64_t lanes = registerLanes(roots, *vectorLoop);
  if (reduces)
    result.widths = {lanes * (body <= kTinyBody ? 4 : body <= kSmallBody ? 2 : 1), lanes};
  else
    result.widths = {lanes * (body <= kSmallBody ? 2 : 1), lanes};
  return result;
}

Int CostModel::work(ArrayRef<LoopId> loops, ArrayRef<const Node *> roots) const {
  Int total = 1;
  for (const Node *node : reachable(roots, false)) {
    total = total + instructionsOf(*node);
    if (node->kind == Node::Kind::Reduce)
      total = total + work(node->loops, operandsOf(*node));
  }
  for (LoopId loop : loops)
    total = total * graph.extent(loop);
  return total;
}

Int CostModel::taskCount(Int work, Int most) { return clamp(work / kWorkPerTask, 1, most); }

} // namespace tnp::codegen
