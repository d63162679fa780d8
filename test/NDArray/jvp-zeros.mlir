// A tangent that is zero creates no ops.
// RUN: tnp-opt %s -ndarray-jvp='arguments=0 results=0' | FileCheck %s

// What depends on no chosen argument has no tangent, and adds no term.
// CHECK-LABEL: @one_term(
func.func @one_term(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[E:%.+]] = ndarray.exp
  // CHECK-NEXT: [[R:%.+]] = ndarray.multiply %arg0, [[E]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.multiply %arg2, [[E]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %e = ndarray.exp %y : tensor<4xf32>
  %r = ndarray.multiply %x, %e : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Adding a known value passes the tangent on as it is.
// CHECK-LABEL: @unchanged(
func.func @unchanged(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.add
  // CHECK-NEXT: return [[R]], %arg2 :
  %r = ndarray.add %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Integers stop a tangent. Zeros are made only where they are returned.
// CHECK-LABEL: @through_integers(
func.func @through_integers(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: ndarray.convert
  // CHECK-NEXT: ndarray.convert
  // CHECK-NEXT: [[R:%.+]] = ndarray.exp
  // CHECK-NEXT: [[D:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: return [[R]], [[D]] :
  %i = ndarray.convert %x : tensor<4xf32> -> tensor<4xi32>
  %f = ndarray.convert %i : tensor<4xi32> -> tensor<4xf32>
  %r = ndarray.exp %f : tensor<4xf32>
  return %r : tensor<4xf32>
}
