// The number of threads, which generated code asks the runtime for on each call.
#pragma once

#include "Codegen/Kernels/Int.h"

namespace tnp::codegen {

/// As many threads as there are when the code runs, but no more than are `useful`.
Int threadsUpTo(mlir::ImplicitLocOpBuilder &b, Int useful);

} // namespace tnp::codegen
