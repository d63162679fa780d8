// The translation to StableHLO.

def NDArrayToStableHLOPass : Pass<"tnp-ndarray-to-stablehlo", "::mlir::func::FuncOp"> {
  let summary = "Translates a function to StableHLO, for XLA and IREE";
  let description = [{
    Most ops have a counterpart. The others become simpler `ndarray` ops, which a later round translates.
    Where StableHLO leaves a case open that tnp settles, such as a division by zero, the op's scalar
    definition is translated op by op.

    StableHLO cannot raise, so a `check` that fails makes each floating-point result NaN, and each
    integer the farthest from zero. The pass fails for a check in a function that returns only
    bools, for `send_receive`, and for any factorization but Cholesky's and LU.

    ```mlir
    func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %r = ndarray.sin %x : tensor<4xf32>
      return %r : tensor<4xf32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %r = "stablehlo.sine"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      return %r : tensor<4xf32>
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::tnp::hlo::CHLODialect", "::tnp::hlo::StableHLODialect"
  ];
}
