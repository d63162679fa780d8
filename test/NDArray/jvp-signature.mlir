// Tangents are appended in the order asked for, and only they are marked linear afterwards.
// RUN: tnp-opt %s -ndarray-jvp='arguments=1,0 results=1' | FileCheck %s

// CHECK-LABEL: @f(
// CHECK-SAME: %arg0: tensor<2xf32>, %arg1: tensor<3xf64>,
// CHECK-SAME: %arg2: tensor<3xf64> {ndarray.linear}, %arg3: tensor<2xf32> {ndarray.linear})
// CHECK-SAME: -> (tensor<2xf32>, tensor<3xf64>, tensor<3xf64> {ndarray.linear})
// CHECK-NEXT: return %arg0, %arg1, %arg2 :
func.func @f(%x: tensor<2xf32> {ndarray.linear}, %y: tensor<3xf64>)
    -> (tensor<2xf32> {ndarray.linear}, tensor<3xf64>) {
  return %x, %y : tensor<2xf32>, tensor<3xf64>
}
