// The pass that groups kernels into sweeps.

def FormSweepsPass : Pass<"tnp-form-sweeps", "::mlir::func::FuncOp"> {
  let summary = "Gathers kernels that can run together, a few rows at a time";
  let description = [{
    What passes between the stages of a `kernel.sweep` stays in a core's cache, and the threads meet
    once. A reduction across the rows leaves a partial result for each tile, which a new kernel
    combines. On a GPU a tile is one block's, and what passes between stages stays in shared memory.
    `--remarks-filter-missed=tiling` says why a kernel or a loop stays out.

    ```mlir
    // tnp-opt -tnp-ndarray-to-linalg -tnp-fuse-kernels -tnp-form-sweeps
    func.func @f(%x: tensor<1024x256xf32>) -> tensor<1024x256xf32> {
      %sums = ndarray.reduce sum %x axes [1] : tensor<1024x256xf32> -> tensor<1024xf32>
      %all = ndarray.broadcast %sums axes [0] : tensor<1024xf32> -> tensor<1024x256xf32>
      %r = ndarray.divide %x, %all : tensor<1024x256xf32>
      return %r : tensor<1024x256xf32>
    }
    ```

    ```mlir
    ...
    %r = kernel.sweep rows [1024] tile [8] ins(%x : tensor<1024x256xf32>) -> tensor<1024x256xf32> {
    ^bb0(%in: tensor<1024x256xf32>):
      %sums = kernel.dispatch ins(%in : ...
      %shares = kernel.dispatch ins(%sums, %in : ...
      kernel.yield %shares : tensor<1024x256xf32>
    }
    ...
    ```

    A loop whose kernels read only nearby rows becomes a `kernel.time_sweep`.

    ```mlir
    // tnp-opt -tnp-ndarray-to-linalg -tnp-expose-slices -tnp-fuse-kernels -tnp-form-sweeps
    func.func @f(%x: tensor<65536xf32>) -> tensor<65536xf32> {
      %r = ndarray.for 20 (%x) : (tensor<65536xf32>) -> tensor<65536xf32> {
      ^bb0(%u: tensor<65536xf32>, %i: tensor<i64>):
        %left = ndarray.slice %u starts [0] steps [1] : tensor<65536xf32> -> tensor<65535xf32>
        %next = ndarray.pad %left starts [1] steps [1] : tensor<65535xf32> -> tensor<65536xf32>
        ndarray.yield %next : tensor<65536xf32>
      }
      return %r : tensor<65536xf32>
    }
    ```

    ```mlir
    ...
    %spare = tensor.empty() : tensor<65536xf32>
    %r = kernel.time_sweep iterations 20 steps 20 tile 4096 halo 1 prologue 0
        carries(%x : tensor<65536xf32>) scratch(%spare : tensor<65536xf32>) -> tensor<65536xf32> {
    ^bb0(%u: tensor<65536xf32>, %i: tensor<i64>):
      %next = kernel.dispatch ins(%u : ...
      kernel.yield %next : tensor<65536xf32>
    }
    ...
    ```
  }];
  let options = [Option<"forGpu", "gpu", "bool", "false", "Whether the kernels are for a GPU">];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}
