// What `bind` hands to eager dispatch and to the recorders.
#pragma once

#include "Core/Control.h"
#include "tnp/array.h"

#include <span>
#include <vector>

namespace tnp::tracing {

using Operands = std::span<const Array *const>;
using Arrays = std::vector<Array>;

inline detail::SmallVector<const Array *, 4> pointersTo(const Arrays &arrays) {
  detail::SmallVector<const Array *, 4> pointers;
  for (const Array &array : arrays)
    pointers.push_back(&array);
  return pointers;
}

/// An elementwise function of up to four arrays of one spec, made of primitives. It must live as
/// long as the process, and do the same for all arrays of a dtype.
struct Composite {
  Array (*body)(const Arrays &);
};

} // namespace tnp::tracing
