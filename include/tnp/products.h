// Matrix and tensor products.
#pragma once

#include "tnp/array.h"

#include <utility>

namespace tnp {

/// NumPy's `a @ b`: the matrix product over the last two axes, broadcast over the others.
/// An operand of one axis is a vector.
TNP_API Array matmul(const Array &a, const Array &b);
/// The sum of products over the last `axes` axes of `a` and the first `axes` of `b`.
TNP_API Array tensordot(const Array &a, const Array &b, std::int64_t axes = 2);
/// The sum of products over `axes_a` of `a`, paired in order with `axes_b` of `b`.
TNP_API Array tensordot(const Array &a, const Array &b, const Axes &axes_a, const Axes &axes_b);

} // namespace tnp
