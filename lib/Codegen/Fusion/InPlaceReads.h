// Which reads of an array can stay in the kernel that updates it.
#pragma once

#include "Codegen/Kernels/LoopNest.h"
#include "Ordered/Ordered.h"

namespace tnp::codegen {

/// Whether the kernel of `update` can read its target for the element of `op` at `point`, and never
/// see a value that it has written. `written` is the position in the updates.
bool canReadInPlace(ordered::ScatterOp update, const Position &written, mlir::Operation *op,
                    const Point &point);

} // namespace tnp::codegen
