// Flipping, rolling and repeating.
#pragma once

#include "tnp/numbers.h"

#include <optional>

namespace tnp {

/// `m` backwards along `axis`; along all by default.
TNP_API Array flip(const Array &m, const Axes &axis = std::nullopt);
/// `m` backwards along its second axis.
TNP_API Array fliplr(const Array &m);
/// `m` backwards along its first axis.
TNP_API Array flipud(const Array &m);
/// `m`, turned `k` quarters from the first of `axes` towards the second.
TNP_API Array rot90(const Array &m, std::int64_t k = 1, const Axes &axes = {0, 1});
/// `a` moved along each of `axis` by its `shift`, which may be traced; what leaves at one end
/// comes back at the other. Without an axis, the flattened array moves.
TNP_API Array roll(const Array &a, const Numbers &shift, const Axes &axis = std::nullopt);
/// `a` as a whole, `reps` times along each axis.
TNP_API Array tile(const Array &a, const Shape &reps);
/// Each element along `axis`, as often as `repeats` says: one number, or one for each. It must
/// be readable.
TNP_API Array repeat(const Array &a, const Numbers &repeats, std::optional<std::int64_t> axis = {});
} // namespace tnp
