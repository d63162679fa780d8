// The passes that put a kernel into a function.

def MakeStridedKernelPass : Pass<"tnp-make-strided-kernel", "::mlir::func::FuncOp"> {
  let summary = "Makes a whole function one kernel for any extents and strides";
  let description = [{
    This is how eager kernels enter. Each extent other than 1 is a placeholder, and equal ones stand
    for the same run-time extent. An argument or result has the strides of its `tnp.strides`
    attribute.

    ```mlir
    func.func @copy(%x: tensor<2xf32> {tnp.strides = strided<[?]>}) -> tensor<2xf32> {
      return %x : tensor<2xf32>
    }
    ```

    ```mlir
    func.func @copy(%x: memref<?xf32, strided<[?]>>, %r: memref<?xf32>) {
      kernel.dispatch ins(%x : memref<?xf32, strided<[?]>>) outs(%r : memref<?xf32>) {
      ^bb0(%in: tensor<?xf32>, %out: tensor<?xf32>):
        ...
        kernel.yield %in : tensor<?xf32>
      }
      return
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect", "::tnp::kernel::KernelDialect"
  ];
}

def OutlineKernelsPass : Pass<"tnp-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Gives each kernel on buffers a function of its own";
  let description = [{
    Equal kernels can then be compiled once, and different ones in parallel.

    ```mlir
    func.func @f(%x: memref<8xf32>, %r: memref<8xf32>) {
      kernel.dispatch ins(%x : memref<8xf32>) outs(%r : memref<8xf32>) {
      ^bb0(%in: tensor<8xf32>):
        kernel.yield %in : tensor<8xf32>
      }
      return
    }
    ```

    ```mlir
    func.func @f(%x: memref<8xf32>, %r: memref<8xf32>) {
      call @kernel0(%x, %r) : (memref<8xf32>, memref<8xf32>) -> ()
      return
    }
    func.func private @kernel0(%a: memref<8xf32>, %b: memref<8xf32>) {
      kernel.dispatch ins(%a : memref<8xf32>) outs(%b : memref<8xf32>) { ... }
      return
    }
    ```
  }];
}
