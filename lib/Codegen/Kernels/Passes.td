// The pass by which eager kernels enter.

def MakeStridedKernelPass : Pass<"tnp-make-strided-kernel", "::mlir::func::FuncOp"> {
  let summary = "Makes a whole function one kernel for any extents and strides";
  let description = [{
    This is how eager kernels enter. Each extent other than 1 is a placeholder, and equal ones stand
    for the same run-time extent. An argument or result has the strides of its `tnp.strides`
    attribute.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::memref::MemRefDialect"
  ];
}
