// What only differentiation heeds is gone before lowering.
// RUN: tnp-opt %s -ndarray-strip-derivatives | FileCheck %s

// A custom and a checkpoint become their bodies, and a stop_gradient its operand.
// CHECK-LABEL: func.func @nested(
// CHECK-NEXT: [[E:%.+]] = ndarray.exp %arg0
// CHECK-NEXT: return [[E]] :
func.func @nested(%x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.custom (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>):
    %c = ndarray.checkpoint -> (tensor<f32>) {
      %e = ndarray.exp %a : tensor<f32>
      ndarray.yield %e : tensor<f32>
    }
    ndarray.yield %c : tensor<f32>
  } jvp {
  }
  %s = ndarray.stop_gradient %r : tensor<f32>
  return %s : tensor<f32>
}
