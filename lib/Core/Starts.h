// Where the window of a gather or a scatter begins. Every layer that needs to know asks here.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tnp::core {

template <class Integer> constexpr Integer select(bool condition, Integer onTrue, Integer onFalse) {
  return condition ? onTrue : onFalse;
}

/// A negative `start` counts from the end of an axis of `extent`. Then it moves to the nearest
/// place from 0 to `last`, which is where the window ends with the axis.
///
/// `Integer` is a number, or something that stands for one: an array, or a value in IR. It needs
/// `<`, `+`, `select`, `min` and `max`.
template <class Integer>
constexpr Integer clampStart(const Integer &start, const Integer &zero, const Integer &extent,
                             const Integer &last) {
  using std::max, std::min;
  const auto isNegative = start < zero;
  return min(max(select(isNegative, start + extent, start), zero), last);
}

constexpr std::int64_t clampStart(std::int64_t start, std::int64_t extent, std::int64_t last) {
  // The sum that is not selected must not overflow either.
  return clampStart<std::int64_t>(std::min(start, last), 0, extent, last);
}

} // namespace tnp::core
