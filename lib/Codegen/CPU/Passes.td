// The passes that turn kernels into a CPU's loops.

def EmitCpuKernelsPass : Pass<"tnp-emit-cpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Turns each kernel into the vectorized, parallel loops of its schedule";
  let description = [{
    A `linalg.reduce` must start from the identity of an associative and commutative combiner.

    ```mlir
    func.func @copy(%x: memref<1024xf32>, %r: memref<1024xf32>) {
      kernel.dispatch ins(%x : memref<1024xf32>) outs(%r : memref<1024xf32>)
          schedule #kernel.cpu<vector_bytes = 32,
                               results = <order = [0], vector = 0, lanes = 8, tile = [256]>> {
      ^bb0(%in: tensor<1024xf32>):
        kernel.yield %in : tensor<1024xf32>
      }
      return
    }
    ```

    ```mlir
    ...
    scf.forall (%task) in (4) {
      ...
      scf.for %i = %begin to %end step %c8_i64 : i64 {
        ...
        %lanes = llvm.load ... -> vector<8xf32>
        ...
        llvm.store %lanes, ...
      }
    }
    ...
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def InlineSmallKernelsPass : Pass<"tnp-inline-small-kernels", "::mlir::ModuleOp"> {
  let summary = "Copies the kernels that take less time than a call into the loops that call them";
  let description = [{
    LLVM then keeps the values between them in registers. These are the kernels that have no loop, and
    the small ones whose loops have run-time extents. Of a kernel that has a version for short rows only
    that is copied, and long rows keep the call. A loop that gets a kernel without a loop is marked, so
    that the back end tries to vectorize it.

    ```mlir
    func.func private @kernel0(%x: f32, %to: memref<f32>) {
      memref.store %x, %to[] : memref<f32>
      return
    }
    func.func @main(%x: f32, %to: memref<f32>, %n: index) {
      scf.for %i = %n to %n step %n {
        func.call @kernel0(%x, %to) : (f32, memref<f32>) -> ()
      }
      return
    }
    ```

    ```mlir
    ...
    func.func @main(%x: f32, %to: memref<f32>, %n: index) {
      scf.for %i = %n to %n step %n {
        memref.store %x, %to[] : memref<f32>
      } {loop_annotation = ...}
      return
    }
    ```
  }];
}

def MakeStandalonePass : Pass<"tnp-make-standalone", "::mlir::ModuleOp"> {
  let summary = "Runs each scf.forall in turn, and makes the workspace a part of the arena";
  let description = [{
    The tasks keep their sizes, so each sum keeps its order.

    ```mlir
    func.func @main(%a: memref<4xindex>) {
      scf.forall (%task) in (4) {
        memref.store %task, %a[%task] : memref<4xindex>
      }
      return
    }
    ```

    ```mlir
    func.func @main(%a: memref<4xindex>) {
      ...
      scf.for %task = %c0 to %c4 step %c1 {
        memref.store %task, %a[%task] : memref<4xindex>
      }
      return
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}

def PollInLoopsPass : Pass<"tnp-poll-in-loops", "::mlir::ModuleOp"> {
  let summary = "Lets the application interrupt the long loops of @main";
  let description = [{
    Each iteration of a loop that may be long adds its work to a count. When that is large enough it calls
    `tnp_poll`, and raises if that says so. Short inner loops stay as they are. An innermost loop with a tiny
    body runs in blocks of iterations, and counts after each block.

    ```mlir
    func.func @main(%a: memref<i64>, %first: i64, %n: i64) {
      scf.for %i = %first to %n step %n : i64 {
        memref.store %i, %a[] : memref<i64>
      }
      return
    }
    ```

    ```mlir
    ...
    scf.for %i = %first to %n step %n : i64 {
      memref.store %i, %a[] : memref<i64>
      ...
      scf.if ... else {
        %stops = func.call @tnp_poll() : () -> i64
        ...
        runtime.raise ...
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::tnp::rt::RuntimeDialect"
  ];
}
