// The condition under which `batch_jacobian` may seed all rows at once.
#pragma once

#include "Tracing/Transforms/Derivative.h"

namespace tnp::tracing {

/// Raises a ValueError, now or when the trace runs, if `pullback` takes a row of the cotangent of
/// `target` to another row of its one source's.
void requireIndependentRows(const Derivative &pullback, const Array &target);

} // namespace tnp::tracing
