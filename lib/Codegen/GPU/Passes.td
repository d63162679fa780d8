// The passes that turn kernels into a GPU's launches, and those into PTX.

def EmitGpuKernelsPass : Pass<"tnp-emit-gpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Turns each kernel, and each copy between them, into `gpu.launch` ops";
  let description = [{
    A kernel's function stays on the host: it sizes the grids, and asks the runtime for memory and
    for cuBLAS.

    ```mlir
    func.func @copy(%x: memref<4096xf32>, %r: memref<4096xf32>) {
      kernel.dispatch ins(%x : memref<4096xf32>) outs(%r : memref<4096xf32>)
          schedule #kernel.gpu<strategy = elementwise, results = <order = [0], vector = 0, lanes = 4>> {
      ^bb0(%in: tensor<4096xf32>):
        kernel.yield %in : tensor<4096xf32>
      }
      return
    }
    ```

    ```mlir
    ...
    gpu.launch blocks(...) in (%blocks = %c4, ...) threads(...) in (%threads = %c256, ...) {
      ...
      %lanes = llvm.load ... -> vector<4xf32>
      ...
      llvm.store %lanes, ...
    }
    ...
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::NVVM::NVVMDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def MergeLaunchesPass : Pass<"tnp-merge-launches", "::mlir::ModuleOp"> {
  let summary = "Makes one launch of each run of small ones, with the control flow around them";
  let description = [{
    The launch has one block, whose threads all take the same way and meet between its parts. Each
    `memref.store` and each `runtime.raise` of the host goes into such a launch.

    ```mlir
    func.func @f(%a: memref<index>, %n: index) {
      %c1 = arith.constant 1 : index
      scf.for %i = %c1 to %n step %c1 {
        memref.store %i, %a[] : memref<index>
      }
      return
    }
    ```

    ```mlir
    func.func @f(%a: memref<index>, %n: index) {
      ...
      gpu.launch ... {
        ...
        scf.for %i = ... {
          ...
          memref.store %i, %a[] : memref<index>
          ...
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect", "::mlir::scf::SCFDialect"
  ];
}

def LowerHostAccessesPass : Pass<"tnp-lower-host-accesses", "::mlir::ModuleOp"> {
  let summary = "Makes the host's loads calls of the runtime, and its stack a part of the arena";
  let description = [{
    The host cannot read a GPU's memory, and a GPU cannot read the host's stack.

    ```mlir
    func.func @main(%arena: memref<0xi8> {tnp.arena}) {
      %slot = memref.alloca() : memref<i64>
      %x = memref.load %slot[] : memref<i64>
      return
    }
    ```

    ```mlir
    ...
    func.func @main(%arena: memref<64xi8> {tnp.arena}) {
      ...
      %slot = memref.view %arena[%c0][] : memref<64xi8> to memref<i64>
      ...
      %x = call @tnp_gpu_read(...
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

def OutlineLaunchesPass : Pass<"tnp-outline-launches", "::mlir::ModuleOp"> {
  let summary = "Moves the launches' bodies into one `gpu.module`, and has the runtime launch them";
  let description = [{
    What a launch uses from outside becomes its kernel's parameters. Those beyond CUDA's limit pass
    through a table in memory. Each loop that holds a barrier or a shuffle gets a barrier of the warp at
    its top, which keeps LLVM from giving some threads a copy of it.

    ```mlir
    func.func @main(%a: memref<i64>, %n: i64) {
      %c1 = arith.constant 1 : index
      gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
          threads(%tx, %ty, %tz) in (%bx = %c1, %by = %c1, %bz = %c1) {
        memref.store %n, %a[] : memref<i64>
        gpu.terminator
      }
      return
    }
    ```

    ```mlir
    ...
    func.func @main(%a: memref<i64>, %n: i64) {
      ...
      call @tnp_gpu_launch(...
    }
    gpu.module @kernels {
      gpu.func @main_0(...) kernel ...
        memref.store ...
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::NVVM::NVVMDialect"
  ];
}

def EmbedPtxPass : Pass<"tnp-embed-ptx", "::mlir::ModuleOp"> {
  let summary = "Replaces the `gpu.module` by a string of its PTX";
  let description = [{
    It fails if the module calls libdevice, and there is no toolkit.

    ```mlir
    gpu.module @kernels [#nvvm.target<chip = "sm_80", features = "+ptx70">] {
      llvm.func @nothing() attributes {gpu.kernel, nvvm.kernel} {
        llvm.return
      }
    }
    ```

    ```mlir
    ... llvm.mlir.global external constant @tnp_ptx("...
    ```
  }];
  let options = [Option<"toolkit", "toolkit", "std::string", "", "The folder of the CUDA toolkit">];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}
