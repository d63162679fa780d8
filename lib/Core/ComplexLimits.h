// Where the complex functions change their formulas. The runtime's and the generated ones agree.
#pragma once

namespace tnp::core {

/// Within this radius, adding or subtracting 1 would cancel digits.
inline constexpr double kNearZero = 0.5;
/// Smaller whole exponents multiply, as in NumPy, which keeps exact results exact.
inline constexpr int kLargestMultiplied = 100;

} // namespace tnp::core
