// The passes that put a kernel into a function.

def MakeStridedKernelPass : Pass<"tnp-make-strided-kernel", "::mlir::func::FuncOp"> {
  let summary = "Makes a whole function one kernel for any extents and strides";
  let description = [{
    This is how eager kernels enter. Each open extent becomes the size of a buffer, and loses its
    estimate. An argument or result has the strides of its `tnp.strides` attribute.

    ```mlir
    #n0 = #ndarray.symbol<open 0 estimate 256>
    !vector = tensor<?xf32, #ndarray.extents<#n0>>
    func.func @copy(%x: !vector {tnp.strides = strided<[?]>}, %n: i64 {tnp.symbol = #n0}) -> !vector {
      return %x : !vector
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
