// Forward mode through a rule for reverse mode.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -ndarray-expand-adjoints | FileCheck %s

// An adjoint becomes the transpose of its region.
// CHECK-LABEL: func.func @linear(
// CHECK-NEXT: ndarray.reduce sum %arg0 axes [0]
// CHECK-NOT: ndarray.adjoint
func.func @linear(%x: tensor<4xf32>) -> tensor<f32> {
  %r = ndarray.adjoint (%x) : (tensor<4xf32>) -> tensor<f32> {
  ^bb0(%ct: tensor<f32>):
    %all = ndarray.broadcast %ct axes [] : tensor<f32> -> tensor<4xf32>
    ndarray.yield %all : tensor<4xf32>
  }
  return %r : tensor<f32>
}

// -----

// A region that is not linear has none.
// expected-error @below {{forward mode needs a custom_vjp rule to be linear in its cotangent}}
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.adjoint (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%ct: tensor<f32>):
    // expected-error @below {{is not linear in operand 0}}
    %e = ndarray.exp %ct : tensor<f32>
    ndarray.yield %e : tensor<f32>
  }
  return %r : tensor<f32>
}

// -----

// A guard only inspects its cotangents, so it is the identity whatever its region does.
// CHECK-LABEL: func.func @guard(
// CHECK-NEXT: return %arg0
func.func @guard(%x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.adjoint (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%ct: tensor<f32>):
    %e = ndarray.exp %ct : tensor<f32>
    ndarray.yield %e : tensor<f32>
  } {number = 1}
  return %r : tensor<f32>
}
