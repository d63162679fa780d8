// How a Fourier transform is cut into passes.
#pragma once

#include "Core/Shapes.h"

#include <complex>
#include <optional>

namespace tnp::core {

/// A pass of a prime takes as many products for each element, and their square in code.
inline constexpr std::int64_t kLargestPrimeRadix = 31;

/// Few factors of `length` that are about equal, the largest first; or nothing if it has too large
/// a prime factor.
std::optional<Dims> radicesOf(std::int64_t length);

/// A pass joins transforms of length `done`. Each frequency of those is `coarse * fine` plus a part
/// below `fine`, and its twiddle factor the product of one from each of two tables. Gives `fine`.
std::int64_t fineRootsOf(std::int64_t done);

/// `exp(2 pi i * power / order)`. Whole quarter turns are exact.
std::complex<double> rootOfUnity(std::int64_t power, std::int64_t order);

} // namespace tnp::core
