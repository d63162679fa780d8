// The pass that plans memory.

def PlanMemoryPass : Pass<"tnp-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Gives every value that passes between kernels a place in memory";
  let description = [{
    Results go straight to the caller's buffers, which follow the arguments. Everything else gets an
    offset in one arena, the last argument, that it shares with values of other lifetimes.
    A tied operand, a loop or a branch updates a value in place if nothing needs the old one.

    ```mlir
    func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
      %a = kernel.dispatch ins(%x : tensor<8xf32>) -> tensor<8xf32> {
      ^bb0(%in: tensor<8xf32>):
        kernel.yield %in : tensor<8xf32>
      }
      %b = kernel.dispatch ins(%a : tensor<8xf32>) -> tensor<8xf32> {
      ^bb0(%in: tensor<8xf32>):
        kernel.yield %in : tensor<8xf32>
      }
      return %b : tensor<8xf32>
    }
    ```

    ```mlir
    func.func @f(%x: memref<8xf32>, %b: memref<8xf32>, %arena: memref<64xi8> {tnp.arena}) {
      %offset = arith.constant 0 : index
      %a = memref.view %arena[%offset][] : memref<64xi8> to memref<8xf32>
      kernel.dispatch ins(%x : memref<8xf32>) outs(%a : memref<8xf32>) { ... }
      kernel.dispatch ins(%a : memref<8xf32>) outs(%b : memref<8xf32>) { ... }
      return
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}
