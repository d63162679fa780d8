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

/// The strides that give `node`'s elements `shape`, if there are any.
std::optional<core::Dims> stridesAfterReshape(const Node &node, const Shape &shape);

} // namespace tnp::arrays
