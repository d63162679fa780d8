// NumPy's arithmetic on single elements, in plain C++.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace tnp::test::reference {

/// The values at which implementations go wrong, and a few ordinary ones.
template <class T> std::vector<T> edgeValues() {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::same_as<T, bool>) {
    return {false, true, true};
  } else if constexpr (std::unsigned_integral<T>) {
    return {0, 1, 2, 7, 127, 128, 200, 254, 255};
  } else if constexpr (std::integral<T>) {
    return {0, 1, -1, 2, -2, 7, -7, 256, Limits::max(), Limits::min(), Limits::min() + 1};
  } else {
    std::vector<T> values{Limits::quiet_NaN()};
    for (T magnitude : {T(0), T(0.1), T(1), T(2.5), T(7), T(300), T(0x1p31), T(0x1p63),
                        Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity()})
      values.insert(values.end(), {magnitude, -magnitude});
    return values;
  }
}

/// `op` on floats as it is, and on integers with wrapping.
template <class T> T wrapping(const auto &op, T a, T b) {
  if constexpr (std::floating_point<T>)
    return op(a, b);
  else
    return static_cast<T>(op(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)));
}

template <class T> T negative(T a) {
  if constexpr (std::floating_point<T>)
    return -a;
  else
    return wrapping(std::minus(), T{0}, a);
}

template <class T> T abs(T a) { return std::signbit(static_cast<double>(a)) ? negative(a) : a; }

/// Python's `divmod`, with NumPy's results for a zero divisor and for overflow.
template <std::integral T> std::pair<T, T> divmod(T a, T b) {
  if (b == 0)
    return {0, 0};
  if (std::cmp_equal(b, -1))
    return {negative(a), 0};
  const int borrow = a % b != 0 && std::cmp_less(a, 0) != std::cmp_less(b, 0) ? 1 : 0;
  return {(a / b) - borrow, (a % b) + (borrow * b)};
}

template <std::floating_point T> std::pair<T, T> divmod(T a, T b) {
  const T truncated = std::fmod(a, b);
  if (b == 0)
    return {a / b, truncated};
  const bool borrow = truncated != 0 && (truncated < 0) != (b < 0);
  // The division may land just off the whole number that it stands for.
  const T nearlyWhole = ((a - truncated) / b) - (borrow ? 1 : 0);
  const T below = std::floor(nearlyWhole);
  const T quotient = nearlyWhole - below > T(0.5) ? below + 1 : below;
  return {nearlyWhole == 0 ? std::copysign(T{0}, a / b) : quotient,
          borrow ? truncated + b : std::copysign(truncated, b)};
}

template <class T> T maximum(T a, T b) { return a > b || std::isnan(a) ? a : b; }
template <class T> T minimum(T a, T b) { return a < b || std::isnan(a) ? a : b; }

/// A `static_cast`, except that floats saturate as they become integers and NaN gives 0.
template <class To, class From> To cast(From value) {
  if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value))
      return 0;
    if (value <= static_cast<From>(Limits::min()))
      return Limits::min();
    if (value >= static_cast<From>(Limits::max()))
      return Limits::max();
  }
  return static_cast<To>(value);
}

} // namespace tnp::test::reference
