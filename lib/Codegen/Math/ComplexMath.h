// The elementary functions of a complex128, for a machine that has no C library.
#pragma once

#include "Codegen/Loops/LoopBuilder.h"

namespace tnp::codegen {

/// The function that Runtime/Scalars.h has under `name`, or null. Only a power reads `second`.
mlir::Value emitComplexFunction(LoopBuilder &builder, llvm::StringRef name, mlir::Value first,
                                mlir::Value second);

} // namespace tnp::codegen
