// The passes that group ops into kernels.

def FuseKernelsPass : Pass<"tnp-fuse-kernels", "::mlir::ModuleOp"> {
  let summary = "Groups linalg ops into kernels";
  let description = [{
    A kernel is a function marked `tnp.kernel`. Only its results are ever stored: its other ops are
    evaluated element by element, where they are needed. What is left of the original function calls
    the kernels. A call that would give the same large result on each iteration of a loop moves out of it.
  }];
  let options = [Option<"forGpu", "gpu", "bool", "false", "Whether the kernels are for a GPU">];
}

def OutlineOrderedOpsPass : Pass<"tnp-outline-ordered-ops", "::mlir::ModuleOp"> {
  let summary = "Makes a kernel of each pass of a Fourier transform";
  let options = [
    Option<"sorts", "sorts", "bool", "false", "And of each sort, if the runtime cannot do it">
  ];
}
