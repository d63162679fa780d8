// The translation to StableHLO.

def NDArrayToStableHLOPass : Pass<"tnp-ndarray-to-stablehlo", "::mlir::func::FuncOp"> {
  let summary = "Translates a function to StableHLO, for XLA and IREE";
  let description = [{
    StableHLO cannot raise, so a `check` that fails makes each floating-point result NaN. The pass
    fails for `send_receive`, and for any factorization but Cholesky's and LU.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect", "::tnp::hlo::CHLODialect",
    "::tnp::hlo::StableHLODialect"
  ];
}
