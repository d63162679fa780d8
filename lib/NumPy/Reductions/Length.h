// Tells differentiation that a value is the root of a sum of squares.
#pragma once

#include "tnp/array.h"

namespace tnp::numpy {

/// `length`, with its own first derivative. Its square is differentiated as `squares`. Any other
/// second derivative is NaN where `isZero`, since the curvature there has no bound.
Array asLength(const Array &length, const Array &squares, const Array &isZero);

} // namespace tnp::numpy
