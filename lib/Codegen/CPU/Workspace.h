// The memory that each thread has to itself, and the packed buffers of strided loads in it.
#pragma once

#include "Codegen/Loops/Evaluator.h"

namespace tnp::codegen {

/// A pointer into the workspace of the current thread.
mlir::Value workspace(LoopBuilder &b, int64_t offset);

/// Does at `point` what each iteration of `loop` would do again for `roots`.
void hoistOutOf(Evaluator &point, LoopId loop, Nodes roots);

} // namespace tnp::codegen
