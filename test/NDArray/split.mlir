// Separating the known part of a function from its linear part.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -ndarray-split | FileCheck %s

// A known value that linear ops need crosses over once, as a residual.
// CHECK-LABEL: @residual(
// CHECK-SAME: %arg0: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
// CHECK-NEXT: [[E:%.+]] = ndarray.exp %arg0
// CHECK-NEXT: return %arg0, [[E]] :
// CHECK-LABEL: @residual_linear(
// CHECK-SAME: %arg0: tensor<4xf32>, %arg1: tensor<4xf32> {ndarray.linear})
// CHECK-SAME: -> (tensor<4xf32> {ndarray.linear})
// CHECK-NEXT: [[A:%.+]] = ndarray.multiply %arg1, %arg0
// CHECK-NEXT: [[B:%.+]] = ndarray.divide [[A]], %arg0
// CHECK-NEXT: return [[B]] :
func.func @residual(%x: tensor<4xf32>, %d: tensor<4xf32> {ndarray.linear})
    -> (tensor<4xf32>, tensor<4xf32> {ndarray.linear}) {
  %e = ndarray.exp %x : tensor<4xf32>
  %a = ndarray.multiply %d, %e : tensor<4xf32>
  %b = ndarray.divide %a, %e : tensor<4xf32>
  return %x, %b : tensor<4xf32>, tensor<4xf32>
}

// -----

// A constant is made again, so it is no residual.
// CHECK-LABEL: @constant() {
// CHECK-LABEL: @constant_linear(
// CHECK-SAME: %arg0: tensor<4xf32> {ndarray.linear})
// CHECK-NEXT: [[K:%.+]] = ndarray.constant 2.0
// CHECK-NEXT: ndarray.multiply %arg0, [[K]]
func.func @constant(%d: tensor<4xf32> {ndarray.linear}) -> (tensor<4xf32> {ndarray.linear}) {
  %k = ndarray.constant 2.0 : f32 -> tensor<4xf32>
  %r = ndarray.multiply %d, %k : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A tangent of zeros goes to the linear part, though it depends on nothing.
// CHECK-LABEL: @zero() {
// CHECK-LABEL: @zero_linear(
// CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
// CHECK-NEXT: return [[ZERO]] :
func.func @zero(%d: tensor<4xf32> {ndarray.linear}) -> (tensor<4xf32> {ndarray.linear}) {
  %zero = ndarray.constant 0.0 : f32 -> tensor<4xf32>
  return %zero : tensor<4xf32>
}

// -----

// A function with no linear argument is left alone.
// CHECK-LABEL: @known(
// CHECK-NOT: func.func
func.func @known(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

// A known result cannot depend on a tangent.
// expected-error @below {{result 0 depends on a linear argument, but is not marked linear}}
func.func @f(%d: tensor<4xf32> {ndarray.linear}) -> tensor<4xf32> {
  %r = ndarray.negative %d : tensor<4xf32>
  return %r : tensor<4xf32>
}
