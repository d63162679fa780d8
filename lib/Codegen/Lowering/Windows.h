// What can be proved about where a window lies in its array.
#pragma once

#include "Core/Extents.h"

#include "mlir/IR/Operation.h"

namespace tnp::codegen {

/// A simpler form of `extent`, which has its value unless an array of `shape` is empty. Where a
/// window of `pos(n - 2)` elements has any, it has `n - 2`.
Extent unlessEmpty(Extent extent, const Shape &shape);

/// What `core::clampStart` makes of `start`, for a `window` that has elements and fits along `axis`
/// of `whole`.
Extent clampedStart(Extent start, const Shape &whole, const Shape &window, int64_t axis);

/// Whether `places` is at least 1 whenever `op` gets to an element of an array of `shape`.
bool isPositiveAt(Extent places, mlir::Operation *op, const Shape &shape);

} // namespace tnp::codegen
