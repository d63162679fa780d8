// Launches the kernels that have a fixed number of axes: reductions, products and iota.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

/// Each operand has three axes, the first of which the result shares. The kernel writes `result`
/// as a row-major array of `resultShape`.
void runFixedRank(const core::Primitive &primitive, Operands operands, const Array &result,
                  const Shape &resultShape);

} // namespace tnp::eager
