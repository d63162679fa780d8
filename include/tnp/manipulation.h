// Changing an array's shape, axis order or dtype. Views cost no copy.
#pragma once

#include "tnp/array.h"

namespace tnp {

/// `x` cast to `dtype`. Floats saturate when they become integers, and NaN gives 0.
TNP_API Array astype(const Array &x, DType dtype);
/// The same elements in row-major order under a new shape. One extent may be -1.
TNP_API Array reshape(const Array &a, const Shape &shape);
/// The elements as one axis.
TNP_API Array ravel(const Array &a);
/// `a` with its axes in the given order; reversed by default.
TNP_API Array transpose(const Array &a, const Axes &axes = std::nullopt);
/// `a` with two axes exchanged.
TNP_API Array swapaxes(const Array &a, std::int64_t axis1, std::int64_t axis2);
/// `a` with one axis moved, and the others in their order.
TNP_API Array moveaxis(const Array &a, std::int64_t source, std::int64_t destination);
/// `a` with a new axis of extent 1 at position `axis`.
TNP_API Array expand_dims(const Array &a, std::int64_t axis);
/// `a` without the given axes of extent 1; by default without all of them.
TNP_API Array squeeze(const Array &a, const Axes &axis = std::nullopt);
/// `a` repeated to fill `shape`.
TNP_API Array broadcast_to(const Array &a, const Shape &shape);
/// `a`, with at least one axis, and its elements in row-major order in memory.
TNP_API Array ascontiguousarray(const Array &a);

/// The arrays one after another along `axis`. Their other extents must agree.
TNP_API Array concatenate(const std::vector<Array> &arrays, std::int64_t axis = 0);
/// The arrays, which have one shape, along a new axis.
TNP_API Array stack(const std::vector<Array> &arrays, std::int64_t axis = 0);

} // namespace tnp
