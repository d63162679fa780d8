// The passes that turn kernels into a CPU's loops.

def EmitCpuKernelsPass : Pass<"tnp-emit-cpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Turns each kernel into vectorized, parallel loops";
  let description = [{
    A `linalg.reduce` must start from the identity of an associative and commutative combiner. A
    `linalg.contract` must start from zero, and have only elementwise ops beside it.
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32", "The size of a vector register">,
    Option<"cacheBytes", "cache-bytes", "int64_t", "524288", "The size of a core's L2 cache">,
    Option<"threads", "threads", "int64_t", "1", "The most threads to divide a matrix product among">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def InlineSmallKernelsPass : Pass<"tnp-inline-small-kernels", "::mlir::ModuleOp"> {
  let summary = "Copies the kernels that have no loop into the loops that call them";
  let description = [{
    LLVM then keeps the values between them in registers.
  }];
}

def MakeStandalonePass : Pass<"tnp-make-standalone", "::mlir::ModuleOp"> {
  let summary = "Runs each scf.forall in turn, and makes the workspace a part of the arena";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}

def PollInLoopsPass : Pass<"tnp-poll-in-loops", "::mlir::ModuleOp"> {
  let summary = "Lets the host interrupt the long loops of @main";
  let description = [{
    Each iteration of a loop that may be long adds its work to a count. When that is large enough it calls
    `tnp_poll`, and raises if that says so. Short inner loops stay as they are.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::tnp::rt::RuntimeDialect"
  ];
}
