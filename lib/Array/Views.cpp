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

Dims stridesAfterBroadcast(const Shape &from, const Dims &strides,
                           const core::Broadcast &broadcast) {
  Dims stretched = core::repeated(0, core::rankOf(broadcast.shape));
  for (std::size_t axis = 0; axis < from.size(); ++axis)
    if (from[axis] == broadcast.shape[broadcast.axes[axis]])
      stretched[broadcast.axes[axis]] = strides[axis];
  return stretched;
}

Array broadcastView(const Array &x, const core::Broadcast &broadcast) {
  return makeView(x, broadcast.shape,
                  stridesAfterBroadcast(x.shape(), nodeOf(x).strides, broadcast));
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

std::int64_t applySlice(Dims &strides, const core::StridedSlice &slice) {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    offset += slice.shape[axis] > 0 ? slice.starts[axis] * strides[axis] : 0;
    strides[axis] *= slice.shape[axis] > 1 ? slice.steps[axis] : 1;
  }
  return offset;
}

Array sliceView(const Array &x, const core::StridedSlice &slice) {
  Dims strides = nodeOf(x).strides;
  const std::int64_t offset = applySlice(strides, slice);
  return makeView(x, slice.shape, std::move(strides), offset);
}

// From the innermost axis out, each new axis takes its elements from a run of equally spaced
// ones. A run grows by an old axis whenever it is too short, if that axis continues it.
std::optional<Dims> stridesAfterReshape(const Shape &from, const Dims &strides,
                                        const Shape &shape) {
  Dims found = shape;
  std::size_t old = from.size();
  std::int64_t runLength = 1, runStride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    while (runLength % shape[axis] != 0) {
      const std::int64_t extent = from[--old];
      if (runLength == 1)
        runStride = strides[old];
      else if (extent > 1 && strides[old] != runStride * runLength)
        return std::nullopt;
      runLength *= extent;
    }
    found[axis] = runStride;
    runStride *= shape[axis];
    runLength /= shape[axis];
  }
  return found;
}

} // namespace tnp::arrays
