// RUN: tnp-opt %s --tnp-decompose-ops | FileCheck %s
// RUN: not tnp-opt %s --tnp-ndarray-to-linalg 2>&1 | FileCheck %s --check-prefix=WITHOUT

// WITHOUT: 'ndarray.reduce' op must pass tnp-decompose-ops first

// CHECK-LABEL: @half_sum
// CHECK-NEXT: %[[WIDE:.*]] = ndarray.reduce sum %arg0 axes [0] : tensor<9xf16> -> tensor<f32>
// CHECK-NEXT: ndarray.convert %[[WIDE]] : tensor<f32> -> tensor<f16>
func.func @half_sum(%a: tensor<9xf16>) -> tensor<f16> {
  %r = ndarray.reduce sum %a axes [0] : tensor<9xf16> -> tensor<f16>
  return %r : tensor<f16>
}

// CHECK-LABEL: @spread
// CHECK: ndarray.pad %{{.*}} starts [0, 0] steps [1, 1] : tensor<3x1xf32> -> tensor<3x2xf32>
// CHECK: ndarray.pad %{{.*}} starts [1] steps [1] : tensor<5xf32> -> tensor<7xf32>
func.func @spread(%a: tensor<3xf32>) -> tensor<7xf32> {
  %r = ndarray.pad %a starts [1] steps [2] : tensor<3xf32> -> tensor<7xf32>
  return %r : tensor<7xf32>
}
