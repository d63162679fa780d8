// The type in which terms can be added one by one, with no more error than a `reduce` has.
#pragma once

#include "Core/DTypes.h"

namespace tnp::nd {

/// A `reduce` adds runs of this many terms in their own type.
inline constexpr int64_t kRunLength = 64;

/// How many terms a running sum of `dtype` takes. One of 16-bit floats may be rounded only once.
constexpr int64_t capacityOf(DType dtype) { return core::isHalf(dtype) ? 2 : kRunLength; }

/// The count is a double, since those of nested loops multiply.
constexpr DType accumulatorFor(DType dtype, double terms) {
  if (terms <= static_cast<double>(capacityOf(dtype)))
    return dtype;
  if (terms <= kRunLength)
    return float32;
  return core::isComplex(dtype) ? complex128 : float64;
}

} // namespace tnp::nd
