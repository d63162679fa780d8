// The passes from the `ndarray` dialect down to LLVM, PTX and StableHLO. Pipelines.cpp orders them.
include "mlir/Pass/PassBase.td"

include "Lowering/Passes.td"
include "Math/Passes.td"
include "Fusion/Passes.td"
include "Sweeps/Passes.td"
include "Kernels/Passes.td"
include "Buffers/Passes.td"
include "CPU/Passes.td"
include "GPU/Passes.td"
include "LLVM/Passes.td"
include "StableHLO/Passes.td"
