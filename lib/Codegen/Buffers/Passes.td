// The pass that plans memory.

def PlanMemoryPass : Pass<"tnp-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Gives every value that passes between kernels a place in memory";
  let description = [{
    Results go straight to the caller's buffers, which follow the arguments. Everything else gets an
    offset in one arena, the last argument, that it shares with values of other lifetimes.
    A scatter, a loop or a branch updates a value in place if nothing needs the old one.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::LLVM::LLVMDialect",     "::mlir::memref::MemRefDialect"
  ];
}
