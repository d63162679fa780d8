// How a Fourier transform is cut into passes.
#pragma once

#include "Core/Shapes.h"

#include <optional>

namespace tnp::core {

/// A pass of a prime takes as many products for each element, and their square in code.
inline constexpr std::int64_t kLargestPrimeRadix = 31;

/// Few factors of `length` that are about equal, the largest first; or nothing if it has too large
/// a prime factor.
std::optional<Dims> radicesOf(std::int64_t length);

} // namespace tnp::core
