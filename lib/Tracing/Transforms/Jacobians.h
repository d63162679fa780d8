// Whole Jacobians: a derivative, mapped over the rows of an identity matrix.
#pragma once

#include "Tracing/Transforms/Derivative.h"

namespace tnp::tracing {

/// The results of `derivative`, which takes one array like `seed`, for each unit seed, with that
/// seed's axes first. The first `sharedAxes` of the seed are left out: it is a unit along
/// the others, for all of their indices at once.
std::vector<std::optional<Array>> applyToBasis(const Derivative &derivative, const Array &seed,
                                               std::int64_t sharedAxes = 0);

/// `x` with `count` axes moved from the front to behind the next `past`.
Array moveLeadingAxes(const Array &x, std::int64_t count, std::int64_t past);

} // namespace tnp::tracing
