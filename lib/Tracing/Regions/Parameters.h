// Keeps the numbers that change from call to call out of a body's program.
#pragma once

#include "Tracing/Traces/Trace.h"

namespace tnp::tracing {

/// Turns the parameters of `body` into captures. Outside a `function` a body is traced on each
/// call, and its code is looked up by its program, which must then not depend on their values.
void captureParameters(Traced &body);

} // namespace tnp::tracing
