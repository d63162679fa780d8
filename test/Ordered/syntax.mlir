// Every op prints as it is written, and survives its generic form.
// RUN: tnp-opt %s | tnp-opt | FileCheck %s
// RUN: tnp-opt %s -mlir-print-op-generic | tnp-opt | FileCheck %s

// CHECK-LABEL: @ops(
func.func @ops(%arg0: tensor<4xf32>, %arg1: tensor<i64>) {
  // CHECK: ordered.scatter unique %arg0, %arg0[%arg1] axes [0]
  %0 = ordered.scatter unique %arg0, %arg0[%arg1] axes [0]
      : (tensor<4xf32>, tensor<4xf32>, tensor<i64>) -> tensor<4xf32> {
  ^bb0(%x: f32, %y: f32):
    ordered.yield %x : f32
  }
  // CHECK: ordered.cumulative %arg0 axis 0 : tensor<4xf32> {
  %1 = ordered.cumulative %arg0 axis 0 : tensor<4xf32> {
  ^bb0(%x: f32, %y: f32):
    ordered.yield %x : f32
  }
  // CHECK: ordered.sort positions %arg0 as float : tensor<4xf32> -> tensor<4xi64>
  %2 = ordered.sort positions %arg0 as float : tensor<4xf32> -> tensor<4xi64>
  return
}
