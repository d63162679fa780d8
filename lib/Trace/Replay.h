// Runs a program one primitive at a time.
#pragma once

#include "Core/Program.h"
#include "Trace/Bind.h"

#include <vector>

namespace tnp::trace {

/// Going through `bind` makes the program visible to the traces and tapes around the caller.
/// That is all that it takes for transformations to nest in any order.
std::vector<Array> replay(const core::Program &program, std::vector<Array> inputs);

/// The same, for results that a user gets. Each is a new array, even where simplifying has made it
/// equal to an input or to another, so that a tape can watch it by itself. None shows the
/// host's later writes.
std::vector<Array> replayAsCall(const core::Program &program, std::vector<Array> inputs);

} // namespace tnp::trace
