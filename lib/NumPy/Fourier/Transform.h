// The transforms along the last axis, as primitives. None divides by the length.
#pragma once

#include "tnp/array.h"

namespace tnp::fft {

/// Of complex `x`. The exponent is negative, unless it is the `inverse`.
Array transform(const Array &x, bool inverse, std::int64_t axis = -1);
/// The first half of the transform of real `x`.
Array transformReal(const Array &x);
/// The `n` reals of the inverse transform of a Hermitian signal, whose first half is `x`.
Array invertToReal(const Array &x, std::int64_t n);

} // namespace tnp::fft
