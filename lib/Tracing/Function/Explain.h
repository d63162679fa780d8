// Shows a user where a compiled function's time goes.
#pragma once

#include "Core/Program.h"
#include "Tracing/Bind/Bind.h"

#include <string>

namespace tnp::tracing {

/// Compiles `program` with a clock on each kernel, runs it a few times, and tabulates the best run.
std::string explain(const core::Program &program, std::string_view name, Arrays inputs,
                    Device device);

} // namespace tnp::tracing
