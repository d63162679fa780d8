// What a position or a slice selects of one axis, by Python's rules.
#pragma once

#include "NumPy/Arguments.h"

#include <limits>

namespace tnp::numpy {

/// `count` elements, `step` apart. If there are none, `start` may be outside the axis.
template <class Integer> struct Run {
  Integer start, count, step;
};

/// What is wrong with the position `before` along `axis`, whose extent is spelled `extent`.
std::string outOfRange(std::string_view before, std::size_t axis, std::string_view extent);

/// `position`, counted from the front of `axis`.
std::int64_t resolve(std::int64_t position, std::size_t axis, std::int64_t extent,
                     std::string_view mode);
/// The same for an extent that may be known only at run time.
Extent resolve(std::int64_t position, std::size_t axis, Extent extent, std::string_view mode);

[[gnu::always_inline]] inline Run<std::int64_t> resolve(const Slice &range, std::int64_t extent) {
  if (range.step == 0)
    fail<ValueError>("index: a slice's step cannot be zero");
  // No step needs to be longer than an axis can be, and this one can be negated.
  const std::int64_t step = std::max(range.step, -std::numeric_limits<std::int64_t>::max());
  const std::int64_t lowest = step > 0 ? 0 : -1, highest = extent + lowest;
  const auto bound = [&](const std::optional<std::int64_t> &given, std::int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, lowest, highest) : otherwise;
  };
  const std::int64_t start = bound(range.start, step > 0 ? lowest : highest);
  const std::int64_t stop = bound(range.stop, step > 0 ? highest : lowest);
  const std::int64_t distance = step > 0 ? stop - start : start - stop;
  const std::int64_t count = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
  return {.start = count > 0 ? start : 0, .count = count, .step = count > 1 ? step : 1};
}

/// The same where any of the numbers is known only at run time. It records no guard.
Run<Extent> resolve(const ExtentSlice &range, Extent extent);

} // namespace tnp::numpy
