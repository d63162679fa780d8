// What a user calls each operation.
#pragma once

#include "Core/Program.h"

namespace tnp::tracing {

/// The name of the function that makes `operation`, as in NumPy. It is interned.
const char *calleeOf(const core::Operation &operation);

/// `program.locations()`, each with a `callee`. The instructions of a derivative take these, so
/// they know which function they are the derivative of.
std::vector<core::Location> locationsWithCallees(const core::Program &program);

} // namespace tnp::tracing
