// The passes that fit a module to the runtime's calling convention.

def OutlineTasksPass : Pass<"tnp-outline-tasks", "::mlir::ModuleOp"> {
  let summary = "Hands each scf.forall to the runtime's threads";
  let description = [{
    The body becomes a function of a closure and an index, which `tnp_parallel_for` calls once for
    each index. The closure is a struct on the caller's stack, with the values that the body uses
    from outside. Constants are copied into the function instead.

    ```mlir
    func.func @f(%out: !llvm.ptr) {
      scf.forall (%i) in (8) {
        %n = arith.index_cast %i : index to i64
        llvm.store %n, %out : i64, !llvm.ptr
      }
      return
    }
    ```

    ```mlir
    ...
    func.func private @f_task(%given: !llvm.ptr, %index: i64) {
      %field = llvm.getelementptr %given[0, 0] ...
      %captured = llvm.load %field : !llvm.ptr -> !llvm.ptr
      ...
      llvm.store %n, %captured : i64, !llvm.ptr
      return
    }
    func.func @f(%out: !llvm.ptr) {
      ...
      %closure = llvm.alloca %one x !llvm.struct<(ptr)> ...
      %slot = llvm.getelementptr %closure[0, 0] ...
      llvm.store %out, %slot : !llvm.ptr, !llvm.ptr
      ...
      %task = constant @f_task : (!llvm.ptr, i64) -> ()
      call @tnp_parallel_for(%task, %closure, %eight) ...
      return
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

def LowerRuntimeCallsPass : Pass<"tnp-lower-runtime-calls", "::mlir::ModuleOp"> {
  let summary = "Makes each runtime.call on buffers a call of a function";
  let description = [{
    The op becomes a call of `tnp_call`, with its site, an array of its buffers' addresses, and one
    of its run-time extents. The string `tnp_call_table` lists the module's sites by their targets'
    names. The loader resolves those, and fills `tnp_call_sites`. So the code holds no address, and
    can be cached.

    ```mlir
    func.func @main(%a: memref<9x9xf32>, %values: memref<9xf32>, %failed: memref<i8>) {
      runtime.call "lapack.svdvals"(%a) into(%values, %failed : memref<9xf32>, memref<i8>)
          dtypes ["float32", "float32", "bool"] : (memref<9x9xf32>) -> ()
      return
    }
    ```

    ```mlir
    llvm.mlir.global external constant @tnp_call_table("...\22target\22:\22lapack.svdvals\22...") ...
    llvm.mlir.global external @tnp_call_sites(dense<0> : tensor<1xi64>) ...
    func.func private @tnp_call(!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i64
    func.func @main(%a: memref<9x9xf32>, %values: memref<9xf32>, %failed: memref<i8>) {
      ...
      %status = call @tnp_call(%site, %buffers, %extents) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i64
      ...
      runtime.raise if %hasFailed value_error "lapack.svdvals: the call has failed"(%status)
      return
    }
    ```
  }];
  let options = [
    Option<"gpu", "gpu", "bool", "false", "Whether the buffers are on a GPU">,
    Option<"direct", "direct", "bool", "false",
      "Whether to call each target's own C function, for code that runs without tnp">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}

def LowerRaisesPass : Pass<"tnp-lower-raises", "::mlir::ModuleOp"> {
  let summary = "Makes each runtime.raise an early return";
  let description = [{
    No exception may pass through generated code. So `@main` gets a last argument, the address of an
    `abi::Failure`, and a raise fills that in and returns. The caller then throws, and looks up the
    source line by the last word: the position in the raise's location. The pass follows the lowering
    of `scf` to branches, since a structured loop cannot be left early.

    ```mlir
    func.func @main(%isOutside: i1, %index: i64) {
      runtime.raise if %isOutside index_error "{} is out" (%index)
      return
    }
    ```

    ```mlir
    llvm.mlir.global external constant @message0("{} is out\00") ...
    func.func @main(%isOutside: i1, %index: i64, %failure: !llvm.ptr) {
      cf.cond_br %isOutside, ^bb2, ^bb1
    ^bb1:
      return
    ^bb2:
      ...
      llvm.store %message, %firstWord : !llvm.ptr, !llvm.ptr
      ...
      llvm.store %kind, %secondWord : i64, !llvm.ptr
      ...
      llvm.store %index, %thirdWord : i64, !llvm.ptr
      ...
      llvm.store %position, %fourthWord : i64, !llvm.ptr
      return
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

def AddEntryPointPass : Pass<"tnp-add-entry-point", "::mlir::ModuleOp"> {
  let summary = "Gives @main the one signature that all compiled code has";
  let description = [{
    It becomes `tnp_entry`, which takes an array of buffers, an array of their run-time extents and
    strides, and the place for a failure. Each block loads the buffers that it uses. `tnp_arena_bytes`
    is the size of the argument marked `tnp.arena`.

    ```mlir
    func.func @main(%x: memref<f32>, %arena: memref<64xi8> {tnp.arena}) {
      %value = memref.load %x[] : memref<f32>
      return
    }
    ```

    ```mlir
    func.func @tnp_entry(%buffers: !llvm.ptr {...}, %layout: !llvm.ptr, %failure: !llvm.ptr) ... {
      %slot = llvm.getelementptr %buffers[0] ...
      %address = llvm.load %slot invariant : !llvm.ptr -> !llvm.ptr
      ...  // A memref's descriptor is built around the address.
      %x = builtin.unrealized_conversion_cast %descriptor : ... to memref<f32>
      %value = memref.load %x[] : memref<f32>
      return
    }
    llvm.mlir.global external constant @tnp_arena_bytes(64 : i64) ...
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}
