// The exponents for which a power of floats has a short formula.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace tnp::core {

/// In ascending order. Generated code uses the formula whenever an exponent has one of these
/// values, but it only saves the general power if the compiler sees that exponent as a constant.
inline constexpr auto kCheapExponents = std::to_array<double>({-2, -1, 0.5, 2, 3, 4});

/// Whether `exponent` is worth keeping as a constant: it is cheap, or it is small and the
/// derivatives of its power, which each take 1 from it, come to one that is.
inline bool leadsToCheapPower(double exponent) {
  return exponent <= kCheapExponents.back() &&
         std::ranges::any_of(kCheapExponents, [&](double cheap) {
           return exponent >= cheap && std::fmod(exponent - cheap, 1) == 0;
         });
}

} // namespace tnp::core
