// Where in memory the windows of a gather or a scatter lie.
#pragma once

#include "Core/Starts.h"
#include "Eager/Dispatch.h"

namespace tnp::eager {

/// A row-major list on the device of `x`: for each window and each index along its first
/// `outerAxes`, `origin` plus the distance from the first element of `x`.
Array listOffsets(const Array &x, const core::Dims &axes, const Shape &window, Operands starts,
                  std::int64_t outerAxes, std::int64_t origin);

} // namespace tnp::eager
