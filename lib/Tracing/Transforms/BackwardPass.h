// Decides which instructions of a reverse derivative have the backward pass in their location.
#pragma once

#include "Core/Program.h"

namespace tnp::tracing {

/// `forward` computes the residuals that were not recorded, and the last inputs of `backward` are
/// so many `cotangents`. Their locations must have callees.
///
/// The two programs are not quite the two passes. A slope is computed in the first, but only for
/// the second. And the second repeats the user's own operations in a branch, a loop or a
/// checkpoint. Where nothing needs the function's value, that is the only time that they run.
void markBackwardPass(core::Program &forward, core::Program &backward, std::size_t cotangents);

} // namespace tnp::tracing
