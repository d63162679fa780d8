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

/// For windows of one element along axes of `extents`: their places in row-major order, in a list.
inline Tensor placesOf(const Tensors &starts, const Shape &extents) {
  const int64_t count = core::elementCount(starts[0].shape());
  Tensor places;
  for (auto [start, extent] : llvm::zip_equal(starts, extents))
    places = (places ? places * places.filledWith(extent) : places) +
             clampedStart(start, extent, 1).reshape(count);
  return places;
}

} // namespace tnp::nd
