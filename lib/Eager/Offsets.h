// Where in memory the windows of a gather or a scatter lie.
#pragma once

#include "Eager/Dispatch.h"

#include <algorithm>

namespace tnp::eager {

/// A negative start counts from the end, and none goes beyond `last`.
inline std::int64_t clampStart(std::int64_t start, std::int64_t extent, std::int64_t last) {
  return std::clamp<std::int64_t>(start < 0 ? start + extent : start, 0, last);
}

/// A row-major list on the device of `x`: for each window and each index along its first
/// `outerAxes`, `origin` plus the distance from the first element of `x`.
Array listOffsets(const Array &x, const core::Dims &axes, const Shape &window, Operands starts,
                  std::int64_t outerAxes, std::int64_t origin);

} // namespace tnp::eager
