// The starts of a gather or a scatter, for rules that compute with them.
#pragma once

#include "Core/Conditions.h"
#include "Core/Starts.h"
#include "NDArray/IR/Tensor.h"
#include "NDArray/Rules/Sizes.h"

namespace tnp::nd {

inline Tensor min(Tensor a, Tensor b) { return a.apply(core::Opcode::Minimum, b); }
inline Tensor max(Tensor a, Tensor b) { return a.apply(core::Opcode::Maximum, b); }

/// Where a window of `window` elements really begins along an axis of `extent`.
inline Tensor clampedStart(Tensor start, Extent extent, Extent window) {
  const Tensor zero = start.filledWith(0), whole = start.filledWithExtent(extent);
  return core::clampStart(start, zero, whole, start.filledWithExtent(extent - window));
}

/// For windows of one element along axes of `extents`: their places in row-major order, in a list.
inline Tensor placesOf(const Tensors &starts, const Shape &extents) {
  const Extent count = starts[0].shape().product();
  Tensor places;
  for (auto [start, extent] : llvm::zip_equal(starts, extents.extents()))
    places = (places ? places * places.filledWithExtent(extent) : places) +
             clampedStart(start, extent, 1).reshape(count);
  return places;
}

/// The places of windows that are the same or do not meet, if they are so few that to sort them
/// takes less time than a pass over an array of `shape`. Otherwise null.
inline Tensor placesIfFew(const core::Gather &windows, const Tensors &starts, const Shape &shape) {
  // Sorting a start takes about as long as clearing this many elements.
  constexpr double kSortCost = 128;
  const double count = starts.empty() ? 0 : partSize(starts[0].shape(), shape);
  if (count == 0 || (count + 1) * kSortCost > wholeSize(shape))
    return {};
  Shape extents;
  for (const int64_t axis : windows.axes) {
    const Extent window = windows.window.extent(axis), extent = shape.extent(axis);
    if (!core::surelyEqual(window, 1) && !core::surelyEqual(window, extent))
      return {};
    extents.push_back(extent / window);
  }
  return placesOf(starts, extents);
}

} // namespace tnp::nd
