// Packs a length's prime factors into passes.
#include "Core/Radices.h"

#include <algorithm>
#include <ranges>

namespace tnp::core {

/// Each pass is an iteration through memory, but more terms than this would not stay in registers.
constexpr std::int64_t kLargestProduct = 16;

std::optional<Dims> radicesOf(std::int64_t length) {
  Dims primes;
  for (std::int64_t p = 2; p <= kLargestPrimeRadix; ++p)
    for (; length > 0 && length % p == 0; length /= p)
      primes.push_back(p);
  if (length != 1)
    return std::nullopt;
  for (std::int64_t passes = primes.empty() ? 0 : 1;; ++passes) {
    Dims radices = repeated(1, passes);
    if (std::ranges::all_of(primes | std::views::reverse, [&](std::int64_t p) {
          return (*std::ranges::min_element(radices) *= p) <= std::max(p, kLargestProduct);
        })) {
      std::ranges::sort(radices, std::greater());
      return radices;
    }
  }
}

} // namespace tnp::core
