// Whether two variables have an element in common.
#include "tnp/detail/variables.h"
#include "tnp/in_place.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

namespace tnp {
namespace {

/// The distances from an element of one variable to an element of the other: `start`, plus from 0
/// to `count` times each step. All are in bytes.
struct Distances {
  using Terms = std::map<std::int64_t, std::int64_t, std::greater<>>;

  /// Adds the axes of `x`, whose addresses count with `sign`.
  void add(const Variable &x, std::int64_t origin, int sign) {
    start += sign * origin;
    for (std::int64_t axis = 0; axis < x.ndim(); ++axis) {
      const std::int64_t step = sign * x.strides()[axis] * bytesEach(x),
                         count = x.shape()[axis] - 1;
      start += std::min<std::int64_t>(step * count, 0);
      if (step != 0)
        countOfStep[std::abs(step)] += count;
    }
  }

  /// Whether the terms from `first` on can sum to a number from `low` to `high`. It tries the
  /// longest step first, where the shorter ones can mostly make up for only one or two of its
  /// multiples.
  bool reach(Terms::const_iterator first, std::int64_t low, std::int64_t high) const {
    if (first == countOfStep.end() || high < 0)
      return low <= 0 && 0 <= high;
    const auto [step, count] = *first++;
    std::int64_t rest = 0;
    for (auto term = first; term != countOfStep.end(); ++term)
      rest += term->first * term->second;
    for (std::int64_t times = std::min(count, high / step);
         times >= 0 && times * step + rest >= low; --times)
      if (reach(first, low - times * step, high - times * step))
        return true;
    return false;
  }

  static std::int64_t bytesEach(const Variable &x) {
    return static_cast<std::int64_t>(itemsize(x.dtype()));
  }

  std::int64_t start = 0;
  Terms countOfStep;
};

} // namespace

bool may_share_memory(const Variable &a, const Variable &b) { return detail::may_overlap(a, b); }

bool shares_memory(const Variable &a, const Variable &b) {
  // An open extent may be 0, which only asking for it shows.
  if (!may_share_memory(a, b) || a.size() == 0 || b.size() == 0)
    return false;
  // Two storages overlap only if both are on the application's memory.
  const bool inOneStorage = detail::have_same_storage(a, b);
  const auto originOf = [&](const Variable &x) {
    return inOneStorage ? detail::offset_of(x)
                        : std::bit_cast<std::int64_t>(x.value().memory().data);
  };
  Distances distances;
  distances.add(a, originOf(a), 1);
  distances.add(b, originOf(b), -1);
  return distances.reach(distances.countOfStep.begin(),
                         1 - Distances::bytesEach(a) - distances.start,
                         Distances::bytesEach(b) - 1 - distances.start);
}

} // namespace tnp
