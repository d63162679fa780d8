// The pass that groups kernels into sweeps.

def FormSweepsPass : Pass<"tnp-form-sweeps", "::mlir::ModuleOp"> {
  let summary = "Gathers kernels that can run together, a few rows at a time";
  let description = [{
    A sweep is a kernel marked `tnp.sweep` that calls others, marked `tnp.stage`. What passes between
    them stays in a core's cache, and the threads meet once. A reduction over the rows leaves a partial
    result for each tile, which a new kernel combines. A loop over stages that read only nearby rows
    becomes a sweep too, whose empty results are memory to work in.

    On a GPU a tile is one block's, and what passes between stages stays in shared memory.
  }];
  let options = [Option<"forGpu", "gpu", "bool", "false", "Whether the kernels are for a GPU">];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect",
    "::tnp::ordered::OrderedDialect"
  ];
}
