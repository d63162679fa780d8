// Turns the index of a thread into a point, or a vector of them.
#include "Codegen/GPU/ThreadMapping.h"

using namespace mlir;

namespace tnp::codegen {

ThreadMapping::ThreadMapping(const KernelGraph &graph, ArrayRef<LoopId> loops)
    : maxPoints(maxPointsOf(graph, loops)), loops(loops) {
  for (const LoopId loop : loops) {
    singlesPerRow = graph.span(loop).range.length();
    singles = singles * singlesPerRow;
  }
}

/// Zero if each row of `accesses` starts on a whole vector, as far as that is not known now.
static Int misalignmentOf(GpuBuilder &b, const KernelGraph &graph, Nodes accesses, LoopId loop,
                          int64_t width) {
  Int sum = 0;
  const auto include = [&](Int stride) { sum = sum + (stride.known() ? 0 : stride % width); };
  for (const Node *access : accesses) {
    // An eager kernel may be given any view.
    if (!graph.extent(loop).known())
      sum = sum + b.addressOf(access->buffer->pointer) % (width * access->bytes());
    for (const LoopId other : access->varying)
      include(access->address.strideAlong(other));
    for (const int64_t axis : access->startAxes)
      include(access->buffer->strides[axis]);
  }
  return sum;
}

ThreadMapping::ThreadMapping(GpuBuilder &b, const KernelGraph &graph, const NestSchedule &nest,
                             Nodes roots)
    : ThreadMapping(graph, nest.loops) {
  width = nest.widths.front();
  if (width == 1)
    return;
  const LoopId loop = loops.back();
  const Int length = singlesPerRow,
            rows = ThreadMapping(graph, ArrayRef(loops).drop_back()).singles;
  // Where rows are misaligned, it takes single elements.
  const Int misalignment = misalignmentOf(b, graph, contiguousAccesses(roots, loop), loop, width);
  vectorsPerRow = ifLess(0, misalignment, 0, length / width);
  singlesPerRow =
      misalignment.is(0) && (graph.extent(loop) % width).is(0) ? 0 : length - vectorsPerRow * width;
  vectors = rows * vectorsPerRow;
  singles = rows * singlesPerRow;
}

Evaluator enter(const Evaluator &outside, ArrayRef<LoopId> loops, ArrayRef<Int> distances) {
  if (loops.empty())
    return outside;
  return enter(outside.at(loops[0], outside.graph.span(loops[0]).range.begin + distances[0]),
               loops.drop_front(), distances.drop_front());
}

Evaluator ThreadMapping::pointAt(const Evaluator &outside, Int index, Int perRow, Int first,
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

Evaluator ThreadMapping::vectorAt(const Evaluator &outside, Int index) const {
  return pointAt(outside, index, vectorsPerRow, 0, width);
}

Evaluator ThreadMapping::singleAt(const Evaluator &outside, Int index) const {
  return pointAt(outside, index, singlesPerRow, vectorsPerRow * width, 1);
}

} // namespace tnp::codegen
