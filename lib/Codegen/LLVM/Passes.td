// The passes that fit a module to the runtime's calling convention.

def OutlineTasksPass : Pass<"tnp-outline-tasks", "::mlir::ModuleOp"> {
  let summary = "Hands each scf.forall to the runtime's threads";
  let description = [{
    The body becomes a function of a closure and an index, which `tnp_parallel_for` calls.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

def LowerRuntimeCallsPass : Pass<"tnp-lower-runtime-calls", "::mlir::ModuleOp"> {
  let summary = "Makes each runtime.call on buffers a call of a function";
  let options = [
    Option<"gpu", "gpu", "bool", "false", "Whether the buffers are on a GPU">,
    Option<"direct", "direct", "bool", "false",
      "Whether to call each target's own C function, for code that runs without tnp">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

def LowerRaisesPass : Pass<"tnp-lower-raises", "::mlir::ModuleOp"> {
  let summary = "Makes each runtime.raise an early return";
  let description = [{
    If there is any, `@main` gets a last argument, the address of an `abi::Failure`. This follows
    the lowering of `scf` to branches.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

def AddEntryPointPass : Pass<"tnp-add-entry-point", "::mlir::ModuleOp"> {
  let summary = "Gives @main the one signature that all compiled code has";
  let description = [{
    It becomes `tnp_entry`, which takes an array of buffers, an array of their run-time extents and
    strides, and the place for a failure. `tnp_arena_bytes` is the size of the argument marked `tnp.arena`.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}
