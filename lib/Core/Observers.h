// Observers: the calls, such as `debug.print`, whose effect is to show a program's values.
#pragma once

#include "Core/Program.h"

namespace tnp::core {

/// Takes the observers out of the bodies that `step` runs, for whoever computes its results a
/// second time. Those of a custom rule stay, since the first run has not reached them.
void dropObservers(Instruction &step);

} // namespace tnp::core
