// Resolves positions and slices, in forms that let equal extents be proved equal.
#include "NumPy/Indexing/Runs.h"

namespace tnp::numpy {
using core::kMaxExtent;

std::string outOfRange(std::string_view before, std::size_t axis, std::string_view extent) {
  constexpr std::size_t kUsualLength = 64;
  std::string text;
  text.reserve(kUsualLength);
  text.append("index: ").append(before).append(" is out of range for axis ");
  text.append(std::to_string(axis)).append(", of extent ").append(extent);
  return text;
}

std::int64_t resolve(std::int64_t position, std::size_t axis, std::int64_t extent,
                     std::string_view mode) {
  if (position < -extent || position >= extent) {
    if (mode == "raise" || extent == 0)
      throw IndexError(outOfRange(std::to_string(position), axis, std::to_string(extent)));
    position = mode == "wrap" ? position % extent : std::clamp(position, -extent, extent - 1);
  }
  return position < 0 ? position + extent : position;
}

/// A number beyond every axis says no more than one just beyond, and sums of those cannot overflow.
static Extent limited(Extent given) {
  return given.is_static() ? std::clamp(given.value(), -kMaxExtent - 1, kMaxExtent + 1) : given;
}

static Extent fromFront(Extent position, Extent extent) {
  return core::ifNegative(position, position + extent, position);
}

Extent resolve(std::int64_t position, std::size_t axis, Extent extent, std::string_view mode) {
  if (extent.is_static())
    return resolve(position, axis, extent.value(), mode);
  const Extent near = limited(position);
  const Extent needed = mode != "raise" ? 1 : position < 0 ? -near : near + 1;
  require<IndexError>(isAtMost(needed, extent), outOfRange(std::to_string(position), axis, ""),
                      extent);
  if (mode == "raise")
    return fromFront(near, extent);
  return mode == "wrap" ? position % extent
                        : core::clamped(fromFront(near, extent), 0, max(extent - 1, 0));
}

/// The run of a slice that goes forwards, or else backwards, `stride` elements at a time.
///
/// Python clamps both bounds at both ends. Here each is clamped only at the end that would make the
/// run longer, and the distance between them is kept from being negative. That counts the same
/// elements, and gives `x[1:-1]`, `x[2:]` and `x[:-2]` the same expression.
static Run<Extent> runOf(const ExtentSlice &range, Extent extent, bool isForwards, Extent stride) {
  const Extent lowest = isForwards ? 0 : -1, highest = extent + lowest;
  const auto lower = [&](const std::optional<Extent> &bound) {
    return !bound || surely(isBelow(*bound, -kMaxExtent))
               ? lowest
               : max(fromFront(limited(*bound), extent), lowest);
  };
  const auto upper = [&](const std::optional<Extent> &bound) {
    return !bound || surely(isAtMost(kMaxExtent, *bound))
               ? highest
               : min(fromFront(limited(*bound), extent), highest);
  };
  const Extent first = lower(isForwards ? range.start : range.stop),
               last = upper(isForwards ? range.stop : range.start);
  // The distance is at most the extent, which the clamp tells later proofs. But `x[i:i + 4]` must
  // keep its 4, though the axis is that long only if the loop over `i` runs.
  const Extent distance = last - first;
  const Extent length = distance.is_static() && !extent.is_static()
                            ? max(distance, 0)
                            : core::clamped(distance, 0, extent);
  return {.start = isForwards ? first : last,
          .count = core::ceilDiv(length, stride),
          .step = isForwards ? stride : -stride};
}

Run<Extent> resolve(const ExtentSlice &range, Extent extent) {
  const Extent step = limited(range.step);
  require(isUnequal(step, 0), "index: a slice's step cannot be zero");
  const Run<Extent> run = [&]() -> Run<Extent> {
    if (surely(isAtMost(0, step)))
      return runOf(range, extent, true, step);
    if (surely(isAtMost(step, 0)))
      return runOf(range, extent, false, -step);
    const Extent stride = max(step, -step);
    const Run<Extent> forwards = runOf(range, extent, true, stride),
                      backwards = runOf(range, extent, false, stride);
    return {.start = core::ifNegative(step, backwards.start, forwards.start),
            .count = core::ifNegative(step, backwards.count, forwards.count),
            .step = step};
  }();
  if (surelyEqual(run.count, 0))
    return {.start = 0, .count = 0, .step = 1};
  // A quotient by an extent has no range of its own, which the memory plan needs.
  return {.start = run.start,
          .count = step.is_static() ? run.count : core::clamped(run.count, 0, extent),
          .step = surely(isAtMost(run.count, 1)) ? 1 : run.step};
}

} // namespace tnp::numpy
