// The passes that group ops into kernels.

def FuseKernelsPass : Pass<"tnp-fuse-kernels", "::mlir::func::FuncOp"> {
  let summary = "Groups linalg ops into `kernel.dispatch` ops";
  let description = [{
    Only a kernel's results are ever stored. Its other ops are evaluated element by element, where
    they are needed. A kernel that would give the same large result on each iteration of a loop
    moves out of it. `--remarks-filter-missed=fusion` says why each other value is stored.

    ```mlir
    // tnp-opt -tnp-ndarray-to-linalg -tnp-fuse-kernels
    func.func @f(%x: tensor<64xf32>) -> tensor<f32> {
      %squares = ndarray.multiply %x, %x : tensor<64xf32>
      %sum = ndarray.reduce sum %squares axes [0] : tensor<64xf32> -> tensor<f32>
      return %sum : tensor<f32>
    }
    ```

    ```mlir
    ...
    func.func @f(%x: tensor<64xf32>) -> tensor<f32> {
      %r = kernel.dispatch ins(%x : tensor<64xf32>) -> tensor<f32> {
      ^bb0(%in: tensor<64xf32>):
        ...
        %squares = linalg.generic ... ins(%in, %in : ...
        %sum = linalg.reduce ins(%squares : ...
        kernel.yield %sum : tensor<f32>
      }
      return %r : tensor<f32>
    }
    ```
  }];
  let options = [Option<"forGpu", "gpu", "bool", "false", "Whether the kernels are for a GPU">];
  let dependentDialects = ["::tnp::kernel::KernelDialect"];
}

def DispatchSoleOpsPass : Pass<"tnp-dispatch-sole-ops", "::mlir::func::FuncOp"> {
  let summary = "Makes a kernel of each `ordered` op that fuses with nothing";
  let description = [{
    ```mlir
    func.func @f(%x: tensor<8xi64>) -> tensor<8xi64> {
      %r = ordered.fourier_pass %x axis 0 radix 8 done 1 : tensor<8xi64>
      return %r : tensor<8xi64>
    }
    ```

    ```mlir
    func.func @f(%x: tensor<8xi64>) -> tensor<8xi64> {
      %r = kernel.dispatch ins(%x : tensor<8xi64>) -> tensor<8xi64> {
      ^bb0(%in: tensor<8xi64>):
        %pass = ordered.fourier_pass %in axis 0 radix 8 done 1 : tensor<8xi64>
        kernel.yield %pass : tensor<8xi64>
      }
      return %r : tensor<8xi64>
    }
    ```
  }];
  let options = [
    Option<"sorts", "sorts", "bool", "false", "Sorts too, for code that cannot call the runtime's">
  ];
  let dependentDialects = ["::tnp::kernel::KernelDialect"];
}
