// A rule may ask whether the targets can tell two sets of results apart.
// RUN: tnp-opt %s -ndarray-jvp='arguments=0 results=0' -canonicalize | FileCheck %s

// The probe proposes x and -x. If there is a choice, the sine that follows runs on both.
// CHECK-LABEL: func.func @sine(
// CHECK: [[SHOWS:%.+]] = ndarray.cond
// CHECK-NEXT: [[OTHER:%.+]] = ndarray.negative %arg0
// CHECK-NEXT: [[FIRST:%.+]] = ndarray.sin %arg0
// CHECK-NEXT: [[SECOND:%.+]] = ndarray.sin [[OTHER]]
// CHECK: ndarray.subtract [[FIRST]], [[SECOND]]
// CHECK: ndarray.select [[SHOWS]]
func.func @sine(%x: tensor<f32>, %open: tensor<i1>) -> tensor<f32> {
  %r = ndarray.custom (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>):
    ndarray.yield %a : tensor<f32>
  } jvp {
  ^bb0(%a: tensor<f32>, %da: tensor<f32>):
    %probe:3 = ndarray.custom (%open) : (tensor<i1>) -> (tensor<i1>, tensor<f32>, tensor<f32>) {
    ^bb0(%flag: tensor<i1>):
      %other = ndarray.negative %a : tensor<f32>
      ndarray.yield %flag, %a, %other : tensor<i1>, tensor<f32>, tensor<f32>
    } jvp {
    } {number = 4}
    %nan = ndarray.constant 0x7FC00000 : f32 -> tensor<f32>
    %d = ndarray.select %probe#0, %nan, %da : tensor<f32>
    ndarray.yield %a, %d : tensor<f32>, tensor<f32>
  }
  %s = ndarray.sin %r : tensor<f32>
  return %s : tensor<f32>
}
