// Runs a loop or a branch one primitive at a time, so that a `NanChecker` sees each.
#pragma once

#include "Tracing/Recorders/NanChecker.h"

namespace tnp::tracing {

/// What `eager::run` gives for `control`.
Arrays stepThrough(const core::Control &control, Arrays operands, NanChecker &checker);

} // namespace tnp::tracing
