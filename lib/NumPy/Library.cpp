// Takes parts of axes, for the NumPy functions.
#include "NumPy/Library.h"

namespace tnp::numpy {

Array partAlong(const Array &x, std::int64_t axis, Extent start, Extent count, std::int64_t step) {
  axis += axis < 0 ? x.ndim() : 0;
  return bind(core::StridedSlice{withExtent(x.shape(), axis, count),
                                 withExtent(core::repeated(0, x.ndim()), axis, start),
                                 withExtent(core::repeated(1, x.ndim()), axis, step)},
              x);
}

Array withLength(const Array &x, Extent length, std::int64_t axis) {
  axis += axis < 0 ? x.ndim() : 0;
  const Extent own = x.extent(axis);
  if (surely(isAtMost(length, own)))
    return partAlong(x, axis, 0, length);
  return bind(core::Pad{withExtent(x.shape(), axis, length), core::repeated(0, x.ndim()),
                        core::repeated(1, x.ndim())},
              surely(isAtMost(own, length)) ? x : partAlong(x, axis, 0, min(own, length)));
}

Array nonEmpty(const Array &x, std::int64_t axis) {
  const Extent own = x.extent(axis);
  return surely(isBelow(0, own)) ? x : withLength(x, max(own, 1), axis);
}

Array lastOrZero(const Array &x) {
  const Extent length = x.extent(-1);
  if (surely(isBelow(0, length)))
    return x(ellipsis, -1);
  return squeeze(withLength(partAlong(x, -1, max(length - 1, 0), min(length, 1)), 1), -1);
}

} // namespace tnp::numpy
