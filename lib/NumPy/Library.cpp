// Takes parts of axes, for the NumPy functions.
#include "NumPy/Library.h"

namespace tnp::numpy {

Array partAlong(const Array &x, std::int64_t axis, Extent start, Extent count, std::int64_t step) {
  return bind(core::StridedSlice{withExtent(x.shape(), axis, count),
                                 withExtent(core::repeated(0, x.ndim()), axis, start),
                                 withExtent(core::repeated(1, x.ndim()), axis, step)},
              x);
}

Array withLength(const Array &rows, Extent length) {
  const std::int64_t last = rows.ndim() - 1;
  const Extent own = rows.extent(last);
  if (surely(isAtMost(length, own)))
    return partAlong(rows, last, 0, length);
  return bind(core::Pad{withExtent(rows.shape(), last, length), core::repeated(0, rows.ndim()),
                        core::repeated(1, rows.ndim())},
              surely(isAtMost(own, length)) ? rows : partAlong(rows, last, 0, min(own, length)));
}

} // namespace tnp::numpy
