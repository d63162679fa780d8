// The extent of an axis that NumPy's `axis` argument names.
#pragma once

#include <tnp/tnp.h>

namespace tnp::python {

/// `size(a, axis)`, which raises NumPy's AxisError, but without asking for a number.
inline Extent extentOf(const Array &a, std::int64_t axis) {
  return axis >= -a.ndim() && axis < a.ndim() ? a.extent(axis) : size(a, axis);
}

} // namespace tnp::python
