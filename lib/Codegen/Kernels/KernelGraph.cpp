// The loops of a kernel's graph: which there are, which unroll, and which merge.
#include "Codegen/Kernels/KernelGraph.h"

#include "Codegen/Kernels/Tensors.h"
#include "Core/Assert.h"

#include <numeric>

using namespace mlir;

namespace tnp::codegen {

/// A loop this long can take the lanes from the axes that are unrolled.
constexpr int64_t kVectorizableExtent = 8;
/// Unrolling stops where it would make more nodes than this.
constexpr size_t kMaxUnrolledNodes = 768;

Span Span::run(Int length, Int index) const {
  const std::optional<int64_t> most = length.bound();
  return {range.run(length, index), std::gcd(grain, length.divisor()),
          most ? std::min(longest.value_or(*most), *most) : longest};
}

static Span wholeSpan(Int extent) { return {{0, extent}, 0, extent.bound()}; }

static SmallVector<Buffer, 0> describeWith(kernel::DispatchOp kernel,
                                           function_ref<Int(Extent)> valueOf) {
  const auto asInts = [](ArrayRef<int64_t> numbers) {
    return llvm::map_to_vector(numbers, [](int64_t number) {
      return ShapedType::isDynamic(number) ? Int::opaque() : number;
    });
  };
  SmallVector<Value> tensors(
      kernel.getBody()->getArguments().take_front(kernel.getInputs().size()));
  llvm::append_range(tensors, kernel.getYielded());
  SmallVector<Buffer, 0> buffers;
  for (const Value tensor : tensors) {
    const auto type = cast<RankedTensorType>(tensor.getType());
    const SmallVector<Int> extents = type.getEncoding()
                                         ? llvm::map_to_vector(extentsOf(type).extents(), valueOf)
                                         : asInts(type.getShape());
    const auto memref = kernel.isOnBuffers()
                            ? cast<MemRefType>(kernel->getOperand(buffers.size()).getType())
                            : nullptr;
    buffers.push_back({Value(), type.getElementType(), extents,
                       memref && !memref.getLayout().isIdentity()
                           ? asInts(memref.getStridesAndOffset().first)
                           : denseStridesOf(extents)});
  }
  return buffers;
}

SmallVector<Buffer, 0> describeBuffers(kernel::DispatchOp kernel) {
  return describeWith(kernel, [](Extent extent) { return Int(extent); });
}

SmallVector<Buffer, 0> describeBuffers(ImplicitLocOpBuilder &b, kernel::DispatchOp kernel,
                                       ValueRange pointers) {
  SmallVector<Buffer, 0> buffers =
      describeWith(kernel, [&](Extent extent) { return Int(b, extent); });
  for (auto [buffer, pointer] : llvm::zip(buffers, pointers))
    buffer.pointer = pointer;
  return buffers;
}

KernelGraph::KernelGraph(kernel::DispatchOp kernel, SmallVector<Buffer, 0> buffers,
                         GraphOptions options)
    : kernel(kernel), allBuffers(std::move(buffers)), options(std::move(options)) {
  TNP_ASSERT(!kernel.getSoleOp(), "only a loop nest has a graph");
  TNP_ASSERT(allBuffers.size() == kernel.getInputs().size() + kernel.getYielded().size(),
             "each input and each result has a buffer");
  // Whether unrolling gains anything shows only once the loops have been merged.
  const ArrayRef<int64_t> shape = cast<ShapedType>(kernel.getYielded()[0].getType()).getShape();
  build(shape.size());
  const size_t first = firstUnrolledAxis(shape);
  if (this->options.simplifies &&
      gainsByUnrolling(ShapedType::getNumElements(shape.drop_front(first))))
    build(first);
}

/// It does if the short axes were left as a loop of their own, and another loop can take the lanes
/// or they choose among insertions. Their copies then share all that does not depend on them.
bool KernelGraph::gainsByUnrolling(int64_t copies) const {
  if (copies == 1 || storeNodes[0]->kind != Node::Kind::Store || outerLoops.empty() ||
      !extent(outerLoops.back()).isAtMost(copies) || contraction() ||
      allNodes.size() * copies > kMaxUnrolledNodes)
    return false;
  const auto isLong = [&](LoopId loop) { return !extent(loop).isAtMost(kVectorizableExtent - 1); };
  return llvm::any_of(ArrayRef(outerLoops).drop_back(), isLong) ||
         llvm::any_of(allNodes, [&](const Node &node) {
           return node.kind == Node::Kind::Insert || llvm::any_of(node.loops, isLong);
         });
}

const Node *KernelGraph::contraction() const {
  const auto found =
      llvm::find_if(allNodes, [](const Node &node) { return node.kind == Node::Kind::Contract; });
  return found == allNodes.end() ? nullptr : &*found;
}

SmallVector<const Node *> KernelGraph::reductions() const {
  return llvm::filter_to_vector(llvm::make_pointer_range(allNodes),
                                [](const Node *node) { return node->kind == Node::Kind::Reduce; });
}

const Node *KernelGraph::orderedScatter() const {
  auto scatter = dyn_cast_if_present<ordered::ScatterOp>(storeNodes[0]->op);
  return scatter && !scatter.getUnique() && scatter.getStartRank() > 0 ? storeNodes[0] : nullptr;
}

Int KernelGraph::maxTripCount(LoopId loop) const {
  const Span &span = spans[loop];
  const bool isWhole = span.grain == 0 && span.longest == extent(loop).bound();
  return span.longest && !isWhole ? Int(*span.longest) : extent(loop);
}

double KernelGraph::likelyTripCount(LoopId loop) const {
  const double longest = maxTripCount(loop).estimate();
  if (!extent(loop).expression())
    return std::min(longest, 256.0);
  return extent(loop).known() ? longest : std::min(longest, extent(loop).estimate());
}

SmallVector<LoopId> KernelGraph::storingLoops() const {
  return llvm::to_vector(llvm::concat<const LoopId>(loops(), stores()[0]->loops));
}

Int KernelGraph::countPoints() const {
  Int points = 1;
  for (const LoopId loop : storingLoops())
    points = points * extent(loop);
  return points;
}

void KernelGraph::assumeLongest(LoopId loop, std::optional<int64_t> longest) {
  for (auto [other, span] : llvm::enumerate(spans))
    if (span.grain == 0 && (other == loop || surelyEqual(extent(other), extent(loop))))
      span.longest = longest && !extent(loop).isAtMost(*longest) ? longest : extent(loop).bound();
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

Int KernelGraph::work() const { return work(storingLoops(), stores()); }

// Otherwise each lane could be on another side of an insertion's edge.
bool KernelGraph::canVectorize(LoopId loop) const {
  return llvm::none_of(allNodes, [&](const Node &node) {
    return llvm::any_of(node.bounds, [&](const Bound &bound) {
      return bound.index.steps.size() > 1 && bound.index.steps.contains(loop);
    });
  });
}

LoopId KernelGraph::addUnitLoop() {
  spans.push_back(wholeSpan(1));
  return nest.addUnitLoop();
}

/// Gives each loop its span: the rows of a tile, or else all of it.
void KernelGraph::confine() {
  spans = llvm::map_to_vector(llvm::seq<LoopId>(nest.size()),
                              [&](LoopId loop) { return wholeSpan(extent(loop)); });
  const auto confineFirst = [&](ArrayRef<LoopId> loops) {
    for (auto [loop, rows] : llvm::zip(loops, options.rows))
      spans[loop] = rows;
  };
  if (!kernel.givesPartials())
    return confineFirst(outerLoops);
  for (const Node &node : allNodes)
    if (node.isOutermost)
      confineFirst(node.loops);
}

bool KernelGraph::canMerge(LoopId outer, LoopId inner) const {
  const auto continues = [&](const Progression &progression) {
    const Int step = progression.strideAlong(inner), outerStep = progression.strideAlong(outer);
    return step.is(0) ? outerStep.is(0)
                      : step.expression() && extent(inner).expression() &&
                            surelyEqual(outerStep, step * extent(inner));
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
  return {{outer.range.begin * extent + inner.range.begin,
           (outer.range.end - 1) * extent + inner.range.end},
          std::gcd(outer.grain * extent.divisor(), inner.grain),
          outer.longest && inner.longest ? (Int(*outer.longest) * *inner.longest).known()
                                         : std::nullopt};
}

// The inner loop simply runs on past its extent. Nothing counts along the outer one any more.
void KernelGraph::mergeLoops(SmallVectorImpl<LoopId> &loops) {
  for (size_t depth = loops.size(); depth-- > 1;) {
    const LoopId outer = loops[depth - 1], inner = loops[depth];
    if (!canMerge(outer, inner))
      continue;
    spans[inner] = joined(spans[outer], spans[inner], extent(inner));
    nest.merge(outer, inner);
    for (Node &node : allNodes)
      if (node.varying.erase(outer) > 0)
        node.varying.insert(inner);
    loops.erase(loops.begin() + depth - 1);
  }
}

} // namespace tnp::codegen
