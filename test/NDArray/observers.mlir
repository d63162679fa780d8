// A call that only shows its operands happens once for each row, and is not computed again.
// RUN: tnp-opt %s -ndarray-split -ndarray-simplify-control | FileCheck %s --check-prefix=SPLIT
// RUN: tnp-opt %s -ndarray-vectorize='arguments=0 size=5' | FileCheck %s --check-prefix=ROWS

// SPLIT-LABEL: func.func @f(
// SPLIT: ndarray.call effect "callback.debug"
// SPLIT: func.func @f_linear(
// SPLIT-NOT: ndarray.call
// SPLIT: ndarray.exp
// SPLIT-NOT: ndarray.call

// The call has no operand that differs by row.
// ROWS: ndarray.for 5
// ROWS: ndarray.call effect "callback.debug"(%arg1)
func.func @f(%x: tensor<f32>, %handle: tensor<i64>, %d: tensor<f32> {ndarray.linear})
    -> (tensor<f32> {ndarray.linear}) {
  %r = ndarray.checkpoint -> (tensor<f32>) {
    %e = ndarray.checkpoint -> (tensor<f32>) {
      ndarray.call effect "callback.debug"(%handle) with {name = "show"} : (tensor<i64>) -> ()
      %e = ndarray.exp %x : tensor<f32>
      ndarray.yield %e : tensor<f32>
    }
    %de = ndarray.multiply %d, %e : tensor<f32>
    ndarray.yield %de : tensor<f32>
  }
  return %r : tensor<f32>
}
