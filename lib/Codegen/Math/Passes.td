// The passes that give elementary functions their one implementation.

def ExpandMathPass : Pass<"tnp-expand-math", "::mlir::func::FuncOp"> {
  let summary = "Replaces exp, log and tanh by arithmetic";
  let description = [{
    Each function has this one implementation, so it gives the same bits at every vector width and
    on every CPU. It must run before anything folds, since a fold would use the host's libm.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExtendMathRangePass : Pass<"tnp-extend-math-range", "::mlir::func::FuncOp"> {
  let summary = "Rescales the arguments that are too large for the math library";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CallMathLibraryPass : Pass<"tnp-call-math-library", "::mlir::ModuleOp"> {
  let summary = "Replaces the remaining elementary functions by calls of SLEEF";
  let description = [{
    Its functions give the same bits at every width. Like `tnp-expand-math`, this must run before
    anything folds.
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32", "The size of a vector register">,
    Option<"isArm", "aarch64", "bool", "false", "Whether the CPU is an AArch64">
  ];
  let dependentDialects = ["::mlir::vector::VectorDialect"];
}

def ExpandInverseFunctionsPass : Pass<"tnp-expand-inverse-functions", "::mlir::func::FuncOp"> {
  let summary = "Replaces float64 asin, asinh, acosh and atanh by formulas that are within 1 ULP";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def DefineDeviceMathPass : Pass<"tnp-define-device-math", "::mlir::ModuleOp"> {
  let summary = "Defines what `ordered.apply` calls, and picks the GPU's exact instructions";
  let description = [{
    The conversion to NVVM would leave these to libdevice, whose square root is not exact. An
    exported function has no runtime either, and takes the same definitions.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}
