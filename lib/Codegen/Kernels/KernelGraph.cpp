// The loops of a kernel's graph: which there are, which unroll, and which merge.
#include "Codegen/Kernels/KernelGraph.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;

namespace tnp::codegen {

/// A loop this long can take the lanes from the axes that are unrolled.
constexpr int64_t kVectorizableExtent = 8;
/// Unrolling stops where it would make more nodes than this.
constexpr size_t kMaxUnrolledNodes = 768;

Span Span::run(int64_t length, Int index) const {
  return {range.run(length, index), std::gcd(grain, length),
          std::min(longest.value_or(length), length)};
}

static Span wholeSpan(Int extent) { return {{0, extent}, 0, extent.known()}; }

KernelGraph::KernelGraph(func::FuncOp kernel, SmallVector<Buffer, 0> buffers, GraphOptions options)
    : kernel(kernel), allBuffers(std::move(buffers)), options(std::move(options)) {
  const ArrayRef<int64_t> shape = cast<ShapedType>(resultsOf(kernel)[0].first.getType()).getShape();
  build(shape.size());
  const size_t first = firstUnrolledAxis(shape);
  if (this->options.simplifies &&
      gainsByUnrolling(ShapedType::getNumElements(shape.drop_front(first))))
    build(first);
}

void KernelGraph::build(size_t firstUnrolled) {
  allNodes.clear();
  extents.clear();
  spans.clear();
  outerLoops.clear();
  storeNodes.clear();
  known.clear();
  siblings.clear();
  Position outer;
  for (auto [result, number] : resultsOf(kernel)) {
    const Buffer &buffer = allBuffers[number];
    if (auto scatter = result.getDefiningOp<ordered::ScatterOp>()) {
      storeNodes = {addScatter(scatter, buffer)};
      break;
    }
    if (auto cumulative = result.getDefiningOp<ordered::CumulativeOp>()) {
      storeNodes = {addCumulative(cumulative, buffer)};
      break;
    }
    if (storeNodes.empty())
      for (Int extent : ArrayRef(buffer.extents).take_front(firstUnrolled))
        outer.push_back(addLoop(extent, outerLoops));
    const auto unrolled = cast<ShapedType>(result.getType()).getShape().drop_front(firstUnrolled);
    for (const int64_t copy : llvm::seq(ShapedType::getNumElements(unrolled))) {
      Position position = outer;
      for (const int64_t index : mlir::delinearize(copy, computeStrides(unrolled)))
        position.push_back({index, {}});
      Node &store = addAccess(Node::Kind::Store, buffer, position);
      store.operands = {useAt(result, position)};
      storeNodes.push_back(&store);
    }
  }

  confine(outerLoops, /*reduces=*/false);
  if (!options.simplifies)
    return;
  mergeLoops(outerLoops);
  for (Node &node : allNodes)
    mergeLoops(node.loops);
}

/// It does if the short axes were left as a loop of their own, and another loop can take the lanes
/// or they choose among pieces. Their copies then share all that does not depend on them.
bool KernelGraph::gainsByUnrolling(int64_t copies) const {
  if (copies == 1 || storeNodes[0]->kind != Node::Kind::Store || outerLoops.empty() ||
      !extents[outerLoops.back()].isAtMost(copies) || contraction() ||
      allNodes.size() * copies > kMaxUnrolledNodes)
    return false;
  const auto isLong = [&](LoopId loop) { return !extents[loop].isAtMost(kVectorizableExtent - 1); };
  return llvm::any_of(ArrayRef(outerLoops).drop_back(), isLong) ||
         llvm::any_of(allNodes, [&](const Node &node) {
           return node.kind == Node::Kind::Piece || llvm::any_of(node.loops, isLong);
         });
}

const Node *KernelGraph::contraction() const {
  const auto found =
      llvm::find_if(allNodes, [](const Node &node) { return node.kind == Node::Kind::Contract; });
  return found == allNodes.end() ? nullptr : &*found;
}

Int KernelGraph::work(ArrayRef<LoopId> loops, Nodes roots) const {
  Int total = 1;
  for (const Node *node : reachable(roots, false)) {
    total = total + instructionsOf(*node);
    if (node->kind == Node::Kind::Reduce)
      total = total + work(node->loops, operandsOf(*node));
  }
  for (const LoopId loop : loops)
    total = total * maxTripCount(loop);
  return total;
}

LoopId KernelGraph::addUnitLoop() {
  extents.emplace_back(1);
  spans.push_back(wholeSpan(1));
  return extents.size() - 1;
}

LinearIndex KernelGraph::addLoop(Int extent, SmallVectorImpl<LoopId> &nest) {
  if (extent.is(1))
    return {};
  extents.push_back(extent);
  spans.push_back(wholeSpan(extent));
  return LinearIndex::along(nest.emplace_back(extents.size() - 1));
}

void KernelGraph::confine(ArrayRef<LoopId> nest, bool reduces) {
  if (options.reducesRows == reduces)
    for (auto [loop, rows] : llvm::zip(nest, options.rows))
      spans[loop] = rows;
}

bool KernelGraph::canMerge(LoopId outer, LoopId inner) const {
  const auto continues = [&](const Progression &progression) {
    const auto step = progression.strideAlong(inner).known(), extent = extents[inner].known();
    const Int outerStep = progression.strideAlong(outer);
    return step == 0 ? outerStep.is(0) : step && extent && outerStep.is(*step * *extent);
  };
  const auto dependsOnEither = [&](const Bound &bound) {
    return bound.index.steps.contains(outer) || bound.index.steps.contains(inner);
  };
  return llvm::all_of(allNodes, [&](const Node &node) {
    return continues(node.address) && llvm::none_of(node.bounds, dependsOnEither) &&
           llvm::all_of(llvm::make_second_range(node.indices), continues);
  });
}

/// Either `outer` has one iteration, or `inner` is all of its `extent`.
static Span joined(const Span &outer, const Span &inner, Int extent) {
  if (outer.grain == 0)
    return wholeSpan(outer.range.end * extent);
  const int64_t factor = extent.known().value_or(0);
  return {{outer.range.begin * factor + inner.range.begin,
           (outer.range.end - 1) * factor + inner.range.end},
          std::gcd(outer.grain * factor, inner.grain),
          outer.longest.value_or(0) * inner.longest.value_or(0)};
}

// The inner loop simply runs on past its extent. Nothing counts along the outer one any more.
void KernelGraph::mergeLoops(SmallVectorImpl<LoopId> &nest) {
  for (size_t depth = nest.size(); depth-- > 1;) {
    const LoopId outer = nest[depth - 1], inner = nest[depth];
    if (!canMerge(outer, inner))
      continue;
    spans[inner] = joined(spans[outer], spans[inner], extents[inner]);
    extents[inner] = extents[outer] * extents[inner];
    for (Node &node : allNodes)
      if (node.varying.erase(outer) > 0)
        node.varying.insert(inner);
    nest.erase(nest.begin() + depth - 1);
  }
}

} // namespace tnp::codegen
