// The passes that plan memory.

def TieOperandsPass : Pass<"tnp-tie-operands", "::mlir::func::FuncOp"> {
  let summary = "Lets a kernel write the next value of a carry or a tied argument over the old one";
  let description = [{
    A kernel's input becomes a tied operand if the kernel reads each element only where it writes it.
    Outside loops, the other readers of the old value move in front of the kernel, and a kernel that
    replaces a slice by a function of other elements becomes two: one stores the slice, and one
    inserts it.

    ```mlir
    // tnp-opt -tnp-ndarray-to-linalg -tnp-fuse-kernels -tnp-tie-operands
    func.func @f(%a: tensor<64xf32> {tnp.aliasing_output = 0}, %b: tensor<64xf32>) -> tensor<64xf32> {
      %sum = ndarray.add %a, %b : tensor<64xf32>
      return %sum : tensor<64xf32>
    }
    ```

    ```mlir
    ...
    func.func @f(%a: tensor<64xf32> {tnp.aliasing_output = 0 : i64}, %b: tensor<64xf32>) -> tensor<64xf32> {
      %r = kernel.dispatch ins(%b : tensor<64xf32>) outs(%a : tensor<64xf32>) -> tensor<64xf32> {
      ^bb0(%in: tensor<64xf32>, %old: tensor<64xf32>):
        ...
        %sum = linalg.generic ... ins(%old, %in : ...
        kernel.yield %sum : tensor<64xf32>
      }
      return %r : tensor<64xf32>
    }
    ```
  }];
  let dependentDialects = ["::tnp::ordered::OrderedDialect"];
}

def PlanMemoryPass : Pass<"tnp-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Gives every value that passes between kernels a place in memory";
  let description = [{
    Results go straight to the caller's buffers, which follow the arguments. Everything else gets an
    offset in one arena, the last argument, that it shares with values of other lifetimes.
    A tied operand, a loop or a branch updates a value in place if nothing needs the old one.

    An argument with `tnp.aliasing_output = n` is tied to result `n`, which goes to that argument's
    buffer and gets none of its own. Wherever the function can fail, such a buffer holds its
    argument, its result, or a value on the chain of updates from the one to the other.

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
  let options = [
    Option<"standalone", "standalone", "bool", "false",
      "Whether the function runs without the runtime, and so cannot allocate">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::tnp::rt::RuntimeDialect"
  ];
}
