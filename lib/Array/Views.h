// The primitives that need no kernel, since their results are views.
#pragma once

#include "Array/Node.h"

#include <optional>

namespace tnp::arrays {

/// A new array on the same elements, which a tape can tell from `x`.
Array wholeView(const Array &x);
Array bitcastView(const Array &x, DType dtype);
/// The real or the imaginary parts of complex numbers.
Array partView(const Array &x, bool imaginary);

Array broadcastView(const Array &x, const core::Broadcast &broadcast);
/// Undoes a broadcast: each axis along which `x` repeats itself gets the extent 1.
Array withoutRepeats(const Array &x);
Array transposeView(const Array &x, const core::Dims &permutation);
Array sliceView(const Array &x, const core::StridedSlice &slice);

// What those do to the strides of an array of shape `from`.

core::Dims stridesAfterBroadcast(const Shape &from, const core::Dims &strides,
                                 const core::Broadcast &broadcast);
/// Changes `strides`, and gives how many elements further on the slice starts.
std::int64_t applySlice(core::Dims &strides, const core::StridedSlice &slice);
/// Nothing if no strides give the elements that `shape`. There must be elements.
std::optional<core::Dims> stridesAfterReshape(const Shape &from, const core::Dims &strides,
                                              const Shape &shape);
inline std::optional<core::Dims> stridesAfterReshape(const Node &node, const Shape &shape) {
  if (isRowMajor(node))
    return core::denseStrides(shape);
  return stridesAfterReshape(node.spec.shape, node.strides, shape);
}

} // namespace tnp::arrays
