// The starts of a gather or a scatter, for rules that compute with them.
#pragma once

#include "NDArray/IR/Tensor.h"

namespace tnp::nd {

/// Where a window of `window` elements really begins along an axis of `extent`.
inline Tensor clampedStart(Tensor start, int64_t extent, int64_t window) {
  return select(start < 0, start + start.filledWith(extent), start)
      .apply(core::Opcode::Maximum, start.filledWith(0))
      .apply(core::Opcode::Minimum, start.filledWith(extent - window));
}

} // namespace tnp::nd
