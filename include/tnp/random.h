// Random numbers from a global seed. A compiled function draws fresh ones on each call, and a
// map on each row. After the same seed, eager and compiled code draw the same numbers.
#pragma once

#include "tnp/array.h"

namespace tnp::random {

/// Restarts the stream. Until it is called, the seed comes from the operating system.
TNP_API void seed(std::uint64_t value);

/// float64 samples of the standard normal distribution.
TNP_API Array standard_normal(const Shape &size = {});
/// `standard_normal` with the extents as arguments: `randn(32, 64)`.
template <std::integral... Extents> Array randn(Extents... extents) {
  return standard_normal(Shape{static_cast<std::int64_t>(extents)...});
}

} // namespace tnp::random
