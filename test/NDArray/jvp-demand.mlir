// A rule may ask which elements of a result the derivative needs.
// RUN: tnp-opt %s -ndarray-jvp='arguments=0 results=0' -canonicalize | FileCheck %s

// The query becomes the transpose of the slice, applied to ones.
// CHECK-LABEL: func.func @slice(
// CHECK: [[MASK:%.+]] = ndarray.pad
// CHECK: ndarray.multiply %arg1, [[MASK]]
func.func @slice(%x: tensor<4xf32>) -> tensor<2xf32> {
  %r = ndarray.custom (%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    ndarray.yield %a : tensor<4xf32>
  } jvp {
  ^bb0(%a: tensor<4xf32>, %da: tensor<4xf32>):
    %same = ndarray.recur 0 (%a) : (tensor<4xf32>) -> tensor<4xf32>
    %mask = ndarray.custom (%same) : (tensor<4xf32>) -> tensor<4xf32> {
    ^bb0(%result: tensor<4xf32>):
      ndarray.yield %result : tensor<4xf32>
    } jvp {
    } {number = 1}
    %d = ndarray.multiply %da, %mask : tensor<4xf32>
    ndarray.yield %same, %d : tensor<4xf32>, tensor<4xf32>
  }
  %s = ndarray.slice %r starts [1] steps [1] : tensor<4xf32> -> tensor<2xf32>
  return %s : tensor<2xf32>
}
