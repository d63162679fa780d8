// The starts of a gather or a scatter, for rules that compute with them.
#pragma once

#include "Core/Starts.h"
#include "NDArray/IR/Tensor.h"

namespace tnp::nd {

inline Tensor min(Tensor a, Tensor b) { return a.apply(core::Opcode::Minimum, b); }
inline Tensor max(Tensor a, Tensor b) { return a.apply(core::Opcode::Maximum, b); }

/// Where a window of `window` elements really begins along an axis of `extent`.
inline Tensor clampedStart(Tensor start, int64_t extent, int64_t window) {
  const Tensor zero = start.filledWith(0), whole = start.filledWith(extent);
  return core::clampStart(start, zero, whole, start.filledWith(extent - window));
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

/// The places of windows that are the same or do not meet, if they are so few that to sort them
/// takes less time than a pass over an array of `shape`. Otherwise null.
inline Tensor placesIfFew(const core::Gather &windows, const Tensors &starts, const Shape &shape) {
  // Sorting a start takes about as long as clearing this many elements.
  constexpr int64_t kSortCost = 128;
  const int64_t count = starts.empty() ? 0 : core::elementCount(starts[0].shape());
  if (count == 0 || count >= core::elementCount(shape) / kSortCost)
    return {};
  Shape extents;
  for (const int64_t axis : windows.axes) {
    if (windows.window[axis] != 1 && windows.window[axis] != shape[axis])
      return {};
    extents.push_back(shape[axis] / windows.window[axis]);
  }
  return placesOf(starts, extents);
}

} // namespace tnp::nd
