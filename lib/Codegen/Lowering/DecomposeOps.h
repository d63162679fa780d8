// What `tnp-decompose-ops` takes away.
#pragma once

#include "NDArray/IR/NDArray.h"

namespace tnp::codegen {

/// Whether `op` is one that has no lowering of its own.
bool needsDecomposing(nd::PrimitiveOp op);

} // namespace tnp::codegen
