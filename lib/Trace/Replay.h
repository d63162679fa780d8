// Runs a program one primitive at a time.
#pragma once

#include "Core/Program.h"
#include "Trace/Bind.h"

#include <vector>

namespace tnp::trace {

using Interpreter = Array (*)(const core::Primitive &, Operands, bool weak);

/// Going through `bind` makes the program visible to the traces and tapes around the caller.
/// That is all that it takes for transformations to nest in any order.
std::vector<Array> replay(const core::Program &program, std::vector<Array> inputs,
                          Interpreter interpret = bindAll);

} // namespace tnp::trace
