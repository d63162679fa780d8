// What the distributions share.
#pragma once

#include "NumPy/Library.h"

namespace tnp::random {

using namespace numpy;

/// The shape of a sample whose parameters are `a` and `b`.
inline Shape sampleShape(std::string_view function, const Array &a, const Array &b,
                         const OptionalShape &size) {
  const Shape shape = broadcastShapes(function, a.shape(), b.shape());
  if (size)
    checkBroadcastsTo(function, shape, *size);
  return size.value_or(shape);
}

} // namespace tnp::random
