// Binds the instructions of a program, one by one.
#pragma once

#include "Core/Program.h"
#include "Tracing/Bind/Bind.h"

namespace tnp::tracing {

/// Going through `bind` makes the program visible to the traces and tapes around the caller.
/// That is all that it takes for transformations to nest in any order.
Arrays replay(const core::Program &program, Arrays inputs);

/// The same, for results that a user gets. See `eager::Interpreter::call`.
Arrays replayAsCall(const core::Program &program, Arrays inputs);

} // namespace tnp::tracing
