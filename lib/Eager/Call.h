// Runs a foreign call at once.
#pragma once

#include "Core/Call.h"
#include "Eager/Dispatch.h"

namespace tnp::eager {

/// The operands must have memory. The results are on `device`.
Arrays run(core::Call call, Operands operands, Device device);

} // namespace tnp::eager
