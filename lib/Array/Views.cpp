// Works out the offset and the strides of each kind of view.
#include "Array/Views.h"

#include <utility>

namespace tnp::arrays {
using core::Dims;

Array wholeView(const Array &x) { return makeView(x, x.shape(), nodeOf(x).strides); }

Array bitcastView(const Array &x, DType dtype) {
  TNP_ASSERT(itemsize(dtype) == itemsize(x.dtype()), "strides keep their meaning in a bitcast");
  return viewAt(x, nodeOf(x).data, {x.shape(), dtype}, nodeOf(x).strides);
}

Array partView(const Array &x, bool imaginary) {
  // Strides count elements, and each complex number is two of the result's.
  const DType real = core::realOf(x.dtype());
  Dims strides = nodeOf(x).strides;
  for (std::int64_t &stride : strides)
    stride *= 2;
  return viewAt(x, nodeOf(x).data + (imaginary ? itemsize(real) : 0), {x.shape(), real}, strides);
}

Array broadcastView(const Array &x, const core::Broadcast &broadcast) {
  Dims strides = core::repeated(0, core::rankOf(broadcast.shape));
  for (std::int64_t axis = 0; axis < x.ndim(); ++axis)
    if (x.shape()[axis] == broadcast.shape[broadcast.axes[axis]])
      strides[broadcast.axes[axis]] = nodeOf(x).strides[axis];
  return makeView(x, broadcast.shape, std::move(strides));
}

Array withoutRepeats(const Array &x) {
  Shape distinct = x.shape();
  for (std::size_t axis = 0; axis < distinct.size(); ++axis)
    if (nodeOf(x).strides[axis] == 0 && distinct[axis] > 1)
      distinct[axis] = 1;
  return makeView(x, distinct, nodeOf(x).strides);
}

Array transposeView(const Array &x, const Dims &permutation) {
  return makeView(x, core::pick(x.shape(), permutation),
                  core::pick(nodeOf(x).strides, permutation));
}

Array sliceView(const Array &x, const core::StridedSlice &slice) {
  Dims strides = nodeOf(x).strides;
  std::int64_t offset = 0;
  for (std::int64_t axis = 0; axis < x.ndim(); ++axis) {
    offset += slice.shape[axis] > 0 ? slice.starts[axis] * strides[axis] : 0;
    strides[axis] *= slice.shape[axis] > 1 ? slice.steps[axis] : 1;
  }
  return makeView(x, slice.shape, std::move(strides), offset);
}

// From the innermost axis out, each new axis takes its elements from a run of equally spaced
// ones. A run grows by an old axis whenever it is too short, if that axis continues it.
std::optional<Dims> stridesAfterReshape(const Node &node, const Shape &shape) {
  if (isRowMajor(node))
    return core::denseStrides(shape);
  Dims strides = shape;
  std::size_t old = node.spec.shape.size();
  std::int64_t runLength = 1, runStride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    while (runLength % shape[axis] != 0) {
      const std::int64_t extent = node.spec.shape[--old];
      if (runLength == 1)
        runStride = node.strides[old];
      else if (extent > 1 && node.strides[old] != runStride * runLength)
        return std::nullopt;
      runLength *= extent;
    }
    strides[axis] = runStride;
    runStride *= shape[axis];
    runLength /= shape[axis];
  }
  return strides;
}

} // namespace tnp::arrays
