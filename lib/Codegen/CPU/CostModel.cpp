// Counts instructions, as a stand-in for time.
#include "Codegen/CPU/CostModel.h"

#include "Codegen/CPU/Segments.h"

#include <cmath>

using namespace mlir;

namespace tnp::codegen {

/// What a run-time extent is taken to be: long enough to fill vectors.
constexpr int64_t kUnknownExtent = 256;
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
/// About 5 us of vector code. Handing a task to another core costs 1 or 2.
constexpr int64_t kWorkPerTask = int64_t{128} << 10;
/// Bodies up to these sizes are unrolled four and two times; larger ones would spill.
constexpr int64_t kTinyBody = 32, kSmallBody = 96;
/// What runs this many times less often than the rest has no say in the number of lanes.
constexpr double kRarely = 8;
/// A table leaves half of the first-level cache to the rest, and is read a few times at least.
constexpr int64_t kMaxTableBytes = 16 << 10, kMinReuse = 3;
/// Over fewer elements either way, the edges of the tiles are all there is.
constexpr int64_t kMinTransposedExtent = 16;
/// These keep their tables within the workspace.
constexpr size_t kMaxTransposed = 3;
constexpr int64_t kMaxTransposedRowBytes = 512;

/// A load that nothing keeps from being done early, and whose lanes do not lie side by side.
static bool isMovableAndStrided(const Node &node, LoopId laneLoop) {
  return node.kind == Node::Kind::Load && !node.isGuarded && node.starts().empty() &&
         node.variesAlong(laneLoop) && !node.address.strideAlong(laneLoop).is(1);
}

static bool isShuffled(Int stride) {
  return std::abs(stride.known().value_or(kUnknownExtent)) <= kMaxShuffledStride;
}

double CostModel::likelyExtent(LoopId loop) const {
  return static_cast<double>(graph.span(loop).longest.value_or(kUnknownExtent));
}

double CostModel::iterationsOf(const Schedule &nest, ArrayRef<LoopId> loops) const {
  double iterations = 1;
  for (const LoopId loop : loops) {
    if (loop != nest.laneLoop) {
      iterations *= likelyExtent(loop);
      continue;
    }
    const auto edges = static_cast<double>(std::max<size_t>(partsOf(graph, loop).size(), 1) - 1);
    iterations *=
        std::min(std::ceil(likelyExtent(loop) / static_cast<double>(nest.widths.back())) + edges,
                 likelyExtent(loop));
  }
  return iterations;
}

/// Those of `loops` that `node` cannot be hoisted out of.
static ArrayRef<LoopId> loopsAround(const Node &node, ArrayRef<LoopId> loops) {
  while (!loops.empty() && !node.isStore() && !node.variesAlong(loops.back()))
    loops = loops.drop_back();
  return loops;
}

bool CostModel::packs(const Node &load, LoopId laneLoop, int64_t width, LoopId around,
                      ArrayRef<LoopId> inner) const {
  Int bytes = width * load.bytes();
  for (const LoopId loop : inner) {
    if (graph.span(loop).grain != 0)
      return false;
    bytes = bytes * (graph.extent(loop).known().value_or(kMaxTableBytes));
  }
  return isMovableAndStrided(load, laneLoop) && !load.variesAlong(around) &&
         likelyExtent(around) >= kMinReuse && bytes.isAtMost(kMaxTableBytes);
}

/// In loads or stores of one register.
double CostModel::costOfAccess(const Schedule &nest, const Node &access) const {
  const ArrayRef<LoopId> loops = loopsAround(access, nest.loops);
  const double iterations = iterationsOf(nest, loops);
  if (!nest.laneLoop || !access.variesAlong(*nest.laneLoop))
    return iterations;
  const LoopId laneLoop = *nest.laneLoop;
  const Int stride = access.address.strideAlong(laneLoop);
  const bool isEven = access.isEvenAlong(laneLoop);
  if (isEven && stride.is(1))
    return iterations;
  if (llvm::is_contained(nest.transposed, &access))
    return iterations * kTransposedCost;

  double each =
      std::min(static_cast<double>(nest.widths.back()), likelyExtent(laneLoop)) * kStridedLaneCost;
  if (isEven && isShuffled(stride) && (!access.isStore() || graph.stores().size() > 1))
    each = std::min(each, 1 + std::abs(static_cast<double>(stride.known().value_or(0))));
  for (const auto *around = llvm::find(loops, laneLoop); around != loops.end(); ++around) {
    const auto inner = llvm::filter_to_vector(
        ArrayRef(around + 1, loops.end()), [&](LoopId loop) { return access.variesAlong(loop); });
    if (packs(access, laneLoop, nest.widths.front(), *around, inner))
      return iterations + iterations * each / likelyExtent(*around);
  }
  return iterations * each;
}

double CostModel::costOf(const Schedule &nest, Nodes roots) const {
  double cost = iterationsOf(nest, nest.loops);
  for (const Node *node : reachable(roots, false)) {
    const auto own = static_cast<double>(instructionsOf(*node));
    const ArrayRef<LoopId> loops = loopsAround(*node, nest.loops);
    if (node->buffer) {
      cost += own * costOfAccess(nest, *node);
    } else if (node->kind != Node::Kind::Reduce) {
      cost += own * iterationsOf(nest, loops);
    } else if (nest.laneLoop && llvm::is_contained(loops, *nest.laneLoop)) {
      const Schedule inner{llvm::to_vector(llvm::concat<const LoopId>(loops, node->loops)),
                           nest.laneLoop, nest.widths};
      cost += own * iterationsOf(inner, inner.loops) + costOf(inner, operandsOf(*node));
    } else {
      const Choice choice = choose(node->loops, operandsOf(*node), true);
      const double horizontal = choice.schedule.laneLoop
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

Schedule CostModel::alongLast(ArrayRef<LoopId> loops, ArrayRef<int64_t> widths, Nodes roots) const {
  const LoopId laneLoop = loops.back();
  Schedule result{llvm::to_vector(loops), laneLoop, SmallVector<int64_t, 2>(widths)};
  const SetVector<const Node *> nodes = reachable(roots, false);
  const auto isInner = [&](LoopId loop) {
    return llvm::any_of(roots,
                        [&](const Node *root) { return llvm::is_contained(root->loops, loop); });
  };
  for (const LoopId across : llvm::reverse(loops.drop_back())) {
    if (std::min(likelyExtent(across), likelyExtent(laneLoop)) < kMinTransposedExtent)
      continue;
    for (const Node *node : nodes)
      if (isMovableAndStrided(*node, laneLoop) && llvm::none_of(node->varying, isInner) &&
          !isShuffled(node->address.strideAlong(laneLoop)) &&
          node->address.strideAlong(across).is(1) &&
          std::cmp_less_equal(node->bytes(), sizeof(int64_t)) &&
          widths.front() * node->bytes() <= kMaxTransposedRowBytes &&
          result.transposed.size() < kMaxTransposed)
        result.transposed.push_back(node);
    if (!result.transposed.empty()) {
      llvm::erase(result.loops, across);
      result.loops.insert(result.loops.end() - 1, across);
      break;
    }
  }
  return result;
}

CostModel::Choice CostModel::choose(ArrayRef<LoopId> loops, Nodes roots, bool reduces) const {
  const Schedule scalar{llvm::to_vector(loops)};
  Choice best{scalar, costOf(scalar, roots) +
                          (reduces ? kCombineLatency * iterationsOf(scalar, loops) : 0)};
  const auto consider = [&](const Schedule &candidate, double handicap) {
    if (const double cost = handicap * costOf(candidate, roots); cost < best.cost)
      best = {candidate, cost};
  };
  for (const LoopId loop : llvm::reverse(loops)) {
    // Each lane could then be on another side of a piece.
    if (llvm::any_of(graph.nodes(), [&](const Node &node) {
          return llvm::any_of(node.bounds, [&](const Bound &bound) {
            return bound.index.steps.size() > 1 && bound.index.steps.contains(loop);
          });
        }))
      continue;
    Schedule inLanes{scalar.loops, loop, widthsFor(loop, roots, reduces)};
    llvm::erase(inLanes.loops, loop);
    inLanes.loops.push_back(loop);
    if (inLanes.widths.front() == 1)
      continue;
    consider(reduces ? inLanes : alongLast(inLanes.loops, inLanes.widths, roots), 1);
    if (!reduces && loops.size() > 1) {
      std::swap(inLanes.loops.back(), inLanes.loops[loops.size() - 2]);
      consider(inLanes, kOuterLanesHandicap);
    }
  }
  return best;
}

Schedule CostModel::schedule(ArrayRef<LoopId> loops, Nodes roots, bool reduces) const {
  return choose(loops, roots, reduces).schedule;
}

Int CostModel::taskCount(Int work, Int most) const {
  return isTask ? 1 : clamp(work / kWorkPerTask, 1, most);
}

} // namespace tnp::codegen
