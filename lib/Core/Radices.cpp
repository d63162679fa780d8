// Packs a length's prime factors into passes.
#include "Core/Radices.h"

#include <algorithm>
#include <numbers>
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

std::int64_t fineRootsOf(std::int64_t done) {
  // Tables of up to this many frequencies stay in the cache.
  constexpr std::int64_t kMaxFineRoots = 256;
  std::int64_t fine = std::min(done, kMaxFineRoots);
  while (done % fine != 0)
    --fine;
  return fine;
}

std::complex<double> rootOfUnity(std::int64_t power, std::int64_t order) {
  const auto [quarters, rest] = std::lldiv(4 * power, order);
  std::complex<double> root(std::polar(1.0L, std::numbers::pi_v<long double> / 2 * rest / order));
  for (std::int64_t turn = 0; turn < quarters % 4; ++turn)
    root = {-root.imag(), root.real()};
  return root;
}

} // namespace tnp::core
