// Chooses the width of a walk, and turns its indices into points.
#include "Codegen/GPU/Walk.h"

#include "Core/GpuAbi.h"

#include <numeric>

using namespace mlir;

namespace tnp::codegen {

/// The lanes of a vector are copies of the code, which take registers and time to compile.
constexpr int64_t kMaxInstructions = 384, kMaxLanes = 8;

bool isCoalesced(const Node &access, LoopId loop) {
  const int64_t stride = std::abs(access.address.strideAlong(loop).known().value_or(0));
  return stride > 0 && stride <= kMaxShuffledStride;
}

Walk::Walk(const KernelGraph &graph, ArrayRef<LoopId> loops) : loops(loops) {
  for (const LoopId loop : loops) {
    singlesPerRow = graph.span(loop).range.length();
    singles = singles * singlesPerRow;
    mostPoints = mostPoints * graph.maxTripCount(loop);
  }
}

/// The accesses that are contiguous along `loop`. There are none if it cannot be in the lanes.
static SmallVector<const Node *> contiguousAmong(Nodes nodes, LoopId loop) {
  SmallVector<const Node *> accesses;
  for (const Node *node : nodes) {
    const bool isContiguous =
        node->buffer && node->address.strideAlong(loop).is(1) && node->isEvenAlong(loop);
    if (node->kind == Node::Kind::Reduce ||
        (node->isStore() && (!isContiguous || node->kind != Node::Kind::Store)) ||
        llvm::any_of(node->bounds,
                     [&](const Bound &bound) { return bound.index.steps.contains(loop); }))
      return {};
    if (isContiguous)
      accesses.push_back(node);
  }
  return accesses;
}

static int64_t widthFor(const KernelGraph &graph, LoopId loop, Nodes nodes, Nodes accesses) {
  int64_t instructions = 0, width = accesses.empty() ? 1 : kMaxLanes;
  for (const Node *node : nodes)
    instructions += instructionsOf(*node);
  for (const Node *access : accesses) {
    width = std::min(width, abi::kGpuAlignment / access->bytes());
    for (const LoopId other : access->varying)
      if (other != loop)
        width = std::gcd(width, access->address.strideAlong(other).known().value_or(0));
  }
  width = std::gcd(width, graph.span(loop).grain);
  while (width > 1 &&
         (width * instructions > kMaxInstructions || graph.maxTripCount(loop).isAtMost(width - 1)))
    width /= 2;
  return width;
}

/// Zero if each row of `accesses` starts on a whole vector, as far as that is not known now.
static Int misalignmentOf(GpuBuilder &b, Nodes accesses, int64_t width) {
  Int sum = 0;
  for (const Node *access : accesses) {
    sum = sum + b.addressOf(access->buffer->pointer) % (width * access->bytes());
    for (const Int stride : access->buffer->strides)
      sum = sum + (stride.known() ? 0 : stride % width);
  }
  return sum;
}

Walk::Walk(GpuBuilder &b, const KernelGraph &graph, ArrayRef<LoopId> loops, Nodes roots)
    : Walk(graph, loops) {
  // With so few, vectors would only leave threads idle.
  if (mostPoints.isAtMost(kBlockThreads))
    return;
  const LoopId loop = loops.back();
  const SetVector<const Node *> nodes = reachable(roots, false);
  const SmallVector<const Node *> accesses = contiguousAmong(nodes.getArrayRef(), loop);
  width = widthFor(graph, loop, nodes.getArrayRef(), accesses);
  if (width == 1)
    return;
  const Int length = singlesPerRow, rows = Walk(graph, loops.drop_back()).singles;
  vectorsPerRow = length / width;
  if (!graph.extent(loop).known())
    vectorsPerRow = ifLess(0, misalignmentOf(b, accesses, width), 0, vectorsPerRow);
  singlesPerRow = (graph.extent(loop) % width).is(0) ? 0 : length - vectorsPerRow * width;
  vectors = rows * vectorsPerRow;
  singles = rows * singlesPerRow;
}

Evaluator enter(const Evaluator &outside, ArrayRef<LoopId> loops, ArrayRef<Int> distances) {
  if (loops.empty())
    return outside;
  return enter(outside.at(loops[0], outside.graph.span(loops[0]).range.begin + distances[0]),
               loops.drop_front(), distances.drop_front());
}

Evaluator Walk::pointAt(const Evaluator &outside, Int index, Int perRow, Int first,
                        int64_t lanes) const {
  if (loops.empty())
    return outside;
  const ArrayRef<LoopId> outer = ArrayRef(loops).drop_back();
  auto extents = llvm::map_to_vector(
      outer, [&](LoopId loop) { return outside.graph.span(loop).range.length(); });
  extents.push_back(perRow);
  const SmallVector<Int> digits = delinearize(index, extents);
  const Int counter = outside.graph.span(loops.back()).range.begin + first + digits.back() * lanes;
  return enter(outside, outer, digits).at(loops.back(), counter, {.range = {}, .width = lanes});
}

Evaluator Walk::vectorAt(const Evaluator &outside, Int index) const {
  return pointAt(outside, index, vectorsPerRow, 0, width);
}

Evaluator Walk::singleAt(const Evaluator &outside, Int index) const {
  return pointAt(outside, index, singlesPerRow, vectorsPerRow * width, 1);
}

} // namespace tnp::codegen
