// Converts between double and the two 16-bit floating-point formats.
#pragma once

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>

namespace standin {

template <int FractionBits> struct HalfFormat {
  static constexpr int kBias = (1 << (14 - FractionBits)) - 1;
  static constexpr int kSign = 0x8000, kNaN = 0x7fff;
  static constexpr int kInfinity = (2 * kBias + 1) << FractionBits;

  static double widen(uint16_t bits) {
    int magnitude = bits & ~kSign;
    if (magnitude > kInfinity)
      return NAN;
    int exponent = std::max(magnitude >> FractionBits, 1);
    int steps = magnitude - ((exponent - 1) << FractionBits);
    double value =
        magnitude == kInfinity ? HUGE_VAL : steps * powerOfTwo(exponent - kBias - FractionBits);
    return bits & kSign ? -value : value;
  }

  /// Rounds in the host's current direction.
  static uint16_t narrow(double value) {
    if (std::isnan(value))
      return kNaN;
    int sign = std::signbit(value) ? kSign : 0;
    if (std::isinf(value))
      return sign | kInfinity;
    int exponent =
        std::max(static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7ff) - 1023, 1 - kBias);
    int steps = std::fabs(std::rint(value * powerOfTwo(FractionBits - exponent)));
    int magnitude = ((exponent + kBias - 1) << FractionBits) + steps;
    if (magnitude < kInfinity)
      return sign | magnitude;
    int direction = std::fegetround();
    bool outward = direction == FE_TONEAREST || direction == (sign ? FE_DOWNWARD : FE_UPWARD);
    return sign | (outward ? kInfinity : kInfinity - 1);
  }

private:
  static double powerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  }
};

using Float16 = HalfFormat<10>;
using BFloat16 = HalfFormat<7>;

} // namespace standin
