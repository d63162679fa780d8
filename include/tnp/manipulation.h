// Changing an array's shape, axis order or dtype. Views cost no copy.
#pragma once

#include "tnp/array.h"

#include <optional>
#include <string_view>

namespace tnp {

/// `x` cast to `dtype`. Floats saturate when they become integers, and NaN gives 0.
TNP_API Array astype(const Array &x, DType dtype);
/// The same elements in row-major order under a new shape. One extent may be -1. With the `order`
/// "F", both count their first axis fastest.
TNP_API Array reshape(const Array &a, const Shape &shape, std::string_view order = "C");
/// The elements as one axis.
TNP_API Array ravel(const Array &a, std::string_view order = "C");
/// `a` with its axes in the given order; reversed by default.
TNP_API Array transpose(const Array &a, const Axes &axes = std::nullopt);
/// `a` with two axes exchanged.
TNP_API Array swapaxes(const Array &a, std::int64_t axis1, std::int64_t axis2);
/// `a` with some axes moved, and the others in their order.
TNP_API Array moveaxis(const Array &a, const Axes &source, const Axes &destination);
/// `a` with `axis` moved to lie before the one that is now at `start`.
TNP_API Array rollaxis(const Array &a, std::int64_t axis, std::int64_t start = 0);
/// `a` with a new axis of extent 1 at each position of `axis`.
TNP_API Array expand_dims(const Array &a, const Axes &axis);
/// `a` without the given axes of extent 1; by default without all of them.
TNP_API Array squeeze(const Array &a, const Axes &axis = std::nullopt);
/// `a` repeated to fill `shape`.
TNP_API Array broadcast_to(const Array &a, const Shape &shape);
/// `a`, with at least one axis, and its elements in row-major order in memory.
TNP_API Array ascontiguousarray(const Array &a);
/// `a`, with at least one axis, and its elements in column-major order in memory.
TNP_API Array asfortranarray(const Array &a);

/// `x` with its last two axes swapped.
TNP_API Array matrix_transpose(const Array &x);
/// The shape that all of `shapes` broadcast to.
TNP_API Shape broadcast_shapes(const std::vector<Shape> &shapes);
/// The arrays, broadcast to one shape.
TNP_API std::vector<Array> broadcast_arrays(const std::vector<Array> &arrays);
/// `a`, with at least one axis.
TNP_API Array atleast_1d(const Array &a);
/// `a`, with at least two axes. A vector becomes a row.
TNP_API Array atleast_2d(const Array &a);
/// `a`, with at least three axes. A vector lies along the second, and a matrix along the first two.
TNP_API Array atleast_3d(const Array &a);

} // namespace tnp
