// Launches the kernels of gathers and scatters.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

/// Each takes the operands of its primitive.
Array gather(const core::Gather &primitive, Operands operands, const Spec &result);
Array scatter(const core::Scatter &primitive, Operands operands);
/// The same, in the elements of the first operand, which may be a view and repeats none.
void scatterInPlace(const core::Scatter &primitive, Operands operands);

} // namespace tnp::eager
