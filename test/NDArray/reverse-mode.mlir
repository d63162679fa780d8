// Reverse mode is jvp, split and transpose: the gradient of sum(log x) is ct / x.
// RUN: tnp-opt %s -ndarray-jvp='arguments=0 results=0' -ndarray-split -ndarray-transpose \
// RUN:   -canonicalize | FileCheck %s

// CHECK-LABEL: @f(
// CHECK: [[SUM:%.+]] = ndarray.reduce sum
// CHECK-NEXT: return [[SUM]], %arg0 :
// CHECK-LABEL: @f_linear(
// CHECK-NEXT: [[CT:%.+]] = ndarray.broadcast %arg1
// CHECK-NEXT: [[D:%.+]] = ndarray.divide [[CT]], %arg0
// CHECK-NEXT: return [[D]] :
func.func @f(%x: tensor<4xf32>) -> tensor<f32> {
  %l = ndarray.log %x : tensor<4xf32>
  %r = ndarray.reduce sum %l axes [0] : tensor<4xf32> -> tensor<f32>
  return %r : tensor<f32>
}
