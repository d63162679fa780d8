// The lists of arrays that an operation takes and gives.
#pragma once

#include "Core/Control.h"
#include "tnp/array.h"

#include <span>
#include <vector>

namespace tnp::arrays {

/// Pointers, so that passing them counts no references.
using Operands = std::span<const Array *const>;
using Arrays = std::vector<Array>;

inline detail::SmallVector<const Array *, 4> pointersTo(const Arrays &arrays) {
  detail::SmallVector<const Array *, 4> pointers;
  for (const Array &array : arrays)
    pointers.push_back(&array);
  return pointers;
}

} // namespace tnp::arrays
