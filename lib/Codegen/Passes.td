// The passes from the `ndarray` dialect down to LLVM, PTX and StableHLO. Pipelines.cpp orders them.
include "mlir/Pass/PassBase.td"

include "Lowering/Passes.td"
include "Math/Passes.td"
include "Fusion/Passes.td"
include "Sweeps/Passes.td"
include "Kernels/Passes.td"
include "Buffers/Passes.td"
include "Schedule/Passes.td"
include "CPU/Passes.td"
include "GPU/Passes.td"
include "LLVM/Passes.td"
include "StableHLO/Passes.td"

def LocateConstantsPass : Pass<"tnp-locate-constants"> {
  let summary = "Gives each constant that has no source location that of its first user";
  let description = [{
    MLIR's folder erases the location of a constant that it merges or hoists, since the constant then
    serves many lines. This pass follows each pass that folds, so that every op has a location.

    ```mlir
    // tnp-opt -tnp-locate-constants -mlir-print-debuginfo -mlir-print-local-scope
    func.func @f(%x: f32) -> f32 {
      %two = arith.constant 2.0 : f32 loc(unknown)
      %y = arith.mulf %x, %two : f32 loc("model.py":42:0)
      return %y : f32
    }
    ```

    ```mlir
    func.func @f(...) -> f32 {
      %two = arith.constant 2.000000e+00 : f32 loc("model.py":42:0)
      ...
    ```
  }];
}
