// Reads a kernel's use of rows off the positions in its graph.
#include "Codegen/Sweeps/Stage.h"

#include "Codegen/Kernels/Tensors.h"

using namespace mlir;

namespace tnp::codegen {

/// Each tile packs a matmul's other operand again, so that must be small, and be used this often.
constexpr double kMaxRepackedBytes = 64 << 10, kMinMatmulRows = 64;
/// Each tile stores a partial result, which must stand for this many rows.
constexpr double kMinReducedRows = 16;
/// A tile that reads columns takes whole cache lines from this height on.
constexpr int64_t kMinTransposedRows = 32;

std::shared_ptr<const Stage> Stage::of(Operation *op) {
  auto dispatch = dyn_cast<kernel::DispatchOp>(op);
  if (!dispatch || !dispatch.getOutputs().empty() || dispatch.getSoleOp())
    return nullptr;
  return std::make_shared<Stage>(dispatch);
}

auto Stage::loadsOf(unsigned operand) const {
  return llvm::make_filter_range(
      graph.nodes(),
      [buffer = &graph.buffers()[operand]](const Node &node) { return node.buffer == buffer; });
}

/// The axes that have more than one element.
static SmallVector<size_t> longAxesOf(const Buffer &buffer) {
  return llvm::filter_to_vector(llvm::seq(buffer.extents.size()),
                                [&](size_t axis) { return !buffer.extents[axis].is(1); });
}

// A kernel that only stores reductions can be cut along its results or along its terms. It takes
// whichever runs along the rows of its largest operand, since that is the one worth reading once.
Stage::Stage(kernel::DispatchOp op)
    : op(op), graph(op, describeBuffers(op), {.simplifies = false}) {
  takeRows(false);
  const double along = std::max(largestAligned().first, bytesOf(op.getResultTypes().front()));
  const bool storesReductions = llvm::all_of(graph.stores(), [](const Node *store) {
    const Node &value = *store->operands[0].node;
    return store->kind == Node::Kind::Store && !value.loops.empty() &&
           value.identities.size() <= value.combiners.size() &&
           llvm::all_of(value.combiners,
                        [](Operation *each) { return fillOf(each->getOperands().back()); });
  });
  if (!storesReductions)
    return;
  takeRows(true);
  const auto [bytes, depth] = largestAligned();
  if (bytes > along)
    rows.truncate(depth);
  else
    takeRows(false);
}

void Stage::takeRows(bool reduced) {
  reducesRows = reduced;
  depthOf.clear();
  for (auto [number, store] : llvm::enumerate(graph.stores())) {
    ArrayRef<LoopId> loops = reduced ? ArrayRef(store->operands[0].node->loops) : graph.loops();
    if (!reduced) {
      const auto shape = cast<ShapedType>(op.getResultTypes().front()).getShape();
      const SmallVector<size_t> axes = longAxesOf(*store->buffer);
      loops = loops.take_while([&, depth = 0](LoopId loop) mutable {
        const size_t axis = axes[depth++];
        return axis < firstUnrolledAxis(shape) && store->position[axis] == LinearIndex::along(loop);
      });
    }
    const auto extents =
        llvm::map_to_vector<2>(loops, [&](LoopId loop) { return graph.counters(loop).end; });
    if (number == 0)
      rows = extents;
    rows.truncate(countCommon(rows, extents));
    for (auto [depth, loop] : llvm::enumerate(loops))
      depthOf[loop] = depth;
  }
}

std::pair<double, size_t> Stage::largestAligned() const {
  std::pair<double, size_t> largest;
  for (auto [operand, type] : llvm::enumerate(op.getArrays().getTypes()))
    if (const size_t depth = alignedDepth(operand); depth > 0)
      largest = std::max(largest, {bytesOf(type), depth});
  return largest;
}

size_t Stage::alignedDepth(unsigned operand) const {
  const Buffer &buffer = graph.buffers()[operand];
  size_t depth = 0;
  for (auto [axis, extent] : llvm::zip(longAxesOf(buffer), rows)) {
    const auto isOwnRow = [&](const Node &load) {
      return !llvm::is_contained(load.startAxes, axis) && llvm::any_of(depthOf, [&](auto entry) {
        return entry.second == depth && load.position[axis] == LinearIndex::along(entry.first);
      });
    };
    if (!surelyEqual(buffer.extents[axis], Int(extent)) ||
        !llvm::all_of(loadsOf(operand), isOwnRow))
      break;
    ++depth;
  }
  return depth;
}

// A boundary condition such as `u[0] = u[1]` reads a fixed row, but only on its side of an
// insertion.
Int Stage::haloOf(unsigned operand, Int period, ExtentValues valueOf) const {
  const Buffer &buffer = graph.buffers()[operand];
  const SmallVector<size_t> axes = longAxesOf(buffer);
  const LoopId row = graph.loops().front();
  Int farthest = 0;
  std::set<std::pair<const Node *, Interval>> seen;
  const auto visit = [&](const auto &self, const Node &node, Interval own) -> void {
    if (surely(core::isAtMost(own.length(), 0)) || !seen.emplace(&node, own).second)
      return;
    for (auto [number, use] : llvm::enumerate(node.operands)) {
      Interval side = own;
      for (const Bound &bound : node.bounds)
        if (number == 0 && bound.dependsOnlyOn(row))
          side = {max(side.begin, bound.counters().begin), min(side.end, bound.counters().end)};
      self(self, *use.node, side);
    }
    if (node.buffer != &buffer)
      return;
    LinearIndex distance = node.position[axes.front()];
    distance.add(LinearIndex::along(row), -1);
    const Interval values =
        valuesOf(distance, [&](LoopId loop) { return loop == row ? own : graph.counters(loop); });
    const Int lowest = valueOf(values.begin), highest = valueOf(values.end - 1);
    Int nearest = period;
    if (!llvm::is_contained(node.startAxes, axes.front()))
      for (const Int turn : {0 - period, Int(0), period})
        nearest = min(nearest, max(0 - (lowest + turn), highest + turn));
    // On no rows it reads nothing.
    farthest = max(farthest, ifLess(0, valueOf(own.length()), nearest, 0));
  };
  for (const Node *store : graph.stores())
    visit(visit, *store, graph.counters(row));
  return farthest;
}

double Stage::shareOf(const Tile &tile, const std::set<LoopId> &loops) const {
  double share = 1;
  for (auto [loop, depth] : depthOf)
    if (depth < tile.size() && loops.contains(loop))
      share *= std::min(
          static_cast<double>(tile[depth]) / static_cast<double>(estimatedRows(depth)), 1.0);
  return share;
}

double Stage::iterationsOf(const Tile &tile, const std::set<LoopId> &loops) const {
  double iterations = shareOf(tile, loops);
  for (const LoopId loop : loops)
    iterations *= static_cast<double>(core::estimateOf(graph.counters(loop).end));
  return iterations;
}

void Stage::measure(const Tile &tile, DenseMap<Value, double> &bytes) const {
  const auto values = llvm::to_vector(llvm::concat<Value>(op.getArrays(), op.getResults()));
  for (const Node &node : graph.nodes())
    if (node.buffer) {
      const Value value = values[node.buffer - graph.buffers().data()];
      const double all = bytesOf(value.getType()) * shareOf(tile, node.varying);
      const double walked = iterationsOf(tile, node.varying) * static_cast<double>(node.bytes());
      bytes[value] = std::max(bytes[value], node.starts().empty() ? all : std::min(all, walked));
    }
}

double Stage::maxEvaluations() const {
  double most = 0;
  for (const Node &node : graph.nodes()) {
    std::set<LoopId> loops = node.varying;
    loops.insert(node.loops.begin(), node.loops.end());
    most = std::max(most, iterationsOf({}, loops));
  }
  return most;
}

int64_t Stage::estimatedRows(size_t depth) const {
  return std::max<int64_t>(core::estimateOf(rows[depth]), 1);
}

double Stage::countTiles(const Tile &tile) const {
  double count = 1;
  for (auto [depth, size] : llvm::enumerate(tile))
    count *= static_cast<double>(llvm::divideCeilSigned(estimatedRows(depth), size));
  return count;
}

bool Stage::isEfficient(const Tile &tile) const {
  const auto iterationsAlong = [&](ArrayRef<LoopId> loops) {
    return iterationsOf(tile, {loops.begin(), loops.end()});
  };
  const auto isCut = [&](LoopId loop) { return shareOf(tile, {loop}) < 1; };
  const auto readsColumns = [&](const Node &node) {
    return node.buffer &&
           llvm::any_of(
               node.varying,
               [&](LoopId loop) { return isCut(loop) && node.address.strideAlong(loop).is(1); }) &&
           llvm::any_of(node.varying, [&](LoopId loop) { return !isCut(loop); });
  };
  if (tile.back() < kMinTransposedRows && llvm::any_of(graph.nodes(), readsColumns))
    return false;
  if (reducesRows)
    return llvm::all_of(graph.stores(), [&](const Node *store) {
      const double terms = iterationsAlong(store->operands[0].node->loops);
      return terms >= (hasContraction() ? kMinMatmulRows : kMinReducedRows);
    });
  return !hasContraction() ||
         llvm::all_of(operandsOf(*graph.contraction()), [&](const Node *operand) {
           const auto reusing = llvm::filter_to_vector(
               graph.loops(), [&](LoopId loop) { return !operand->variesAlong(loop); });
           return llvm::none_of(reusing, isCut) ||
                  (iterationsAlong(reusing) >= kMinMatmulRows &&
                   iterationsOf(tile, operand->varying) * static_cast<double>(operand->bytes()) <=
                       kMaxRepackedBytes);
         });
}

Operation *Stage::combinerOf(unsigned number) const {
  const Use value = graph.stores()[number]->operands[0];
  return value.node->combiners[value.result];
}

size_t countCommon(ArrayRef<Extent> a, ArrayRef<Extent> b) {
  const auto areSame = [](Extent x, Extent y) { return core::areIdentical(x, y); };
  return std::ranges::mismatch(a, b, areSame).in1 - a.begin();
}

double footprintOf(const Stages &stages, const Tile &tile) {
  DenseMap<Value, double> bytes;
  for (const auto &stage : stages)
    stage->measure(tile, bytes);
  // Whole bytes add up to the same in any order.
  double total = 0;
  for (const double each : llvm::make_second_range(bytes))
    total += std::ceil(each);
  return total;
}

} // namespace tnp::codegen
