// Launches the kernels of gathers and scatters.
#pragma once

#include "Trace/Operands.h"

namespace tnp::tracing::eager {

/// Each takes the operands of its primitive.
Array gather(const core::Gather &primitive, Operands operands, const Spec &result);
Array scatter(const core::Scatter &primitive, Operands operands);

} // namespace tnp::tracing::eager
