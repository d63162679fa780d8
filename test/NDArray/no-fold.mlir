// Folds that look right, but would change the result for some input.
// RUN: tnp-opt %s -canonicalize | FileCheck %s

// -0.0 + 0.0 is +0.0.
// CHECK-LABEL: @add_zero(
func.func @add_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.add
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 0.0 : f32 -> tensor<4xf32>
  %r = ndarray.add %x, %k : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -0.0 - -0.0 is +0.0.
// CHECK-LABEL: @subtract_negative_zero(
func.func @subtract_negative_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.subtract
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant -0.0 : f32 -> tensor<4xf32>
  %r = ndarray.subtract %x, %k : tensor<4xf32>
  return %r : tensor<4xf32>
}

// 0.0 - x is neither x nor, at 0.0, its negative.
// CHECK-LABEL: @subtract_from_zero(
func.func @subtract_from_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.subtract
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 0.0 : f32 -> tensor<4xf32>
  %r = ndarray.subtract %k, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Infinity times 0 is NaN.
// CHECK-LABEL: @multiply_zero(
func.func @multiply_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.multiply
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 0.0 : f32 -> tensor<4xf32>
  %r = ndarray.multiply %x, %k : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Infinity minus itself is NaN.
// CHECK-LABEL: @subtract_self(
func.func @subtract_self(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.subtract
  // CHECK-NEXT: return [[R]]
  %r = ndarray.subtract %x, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// 0 / 0 is NaN.
// CHECK-LABEL: @divide_self(
func.func @divide_self(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.divide
  // CHECK-NEXT: return [[R]]
  %r = ndarray.divide %x, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// 1 is an identity of division on the right only.
// CHECK-LABEL: @divide_into_one(
func.func @divide_into_one(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.divide
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 1.0 : f32 -> tensor<4xf32>
  %r = ndarray.divide %k, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// NaN does not equal itself.
// CHECK-LABEL: @compare_self(
func.func @compare_self(%x: tensor<4xf32>) -> tensor<4xi1> {
  // CHECK: [[R:%.+]] = ndarray.compare
  // CHECK-NEXT: return [[R]]
  %r = ndarray.compare eq %x, %x : tensor<4xf32>
  return %r : tensor<4xi1>
}

// A round trip through a narrower dtype rounds.
// CHECK-LABEL: @convert_back(
func.func @convert_back(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK: [[R:%.+]] = ndarray.convert {{.*}} -> tensor<4xf64>
  // CHECK-NEXT: return [[R]]
  %a = ndarray.convert %x : tensor<4xf64> -> tensor<4xf32>
  %r = ndarray.convert %a : tensor<4xf32> -> tensor<4xf64>
  return %r : tensor<4xf64>
}

// A square's transpose keeps the type, but moves elements.
// CHECK-LABEL: @transpose_square(
func.func @transpose_square(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // CHECK: [[R:%.+]] = ndarray.transpose
  // CHECK-NEXT: return [[R]]
  %r = ndarray.transpose %x permutation [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// So does a reversal.
// CHECK-LABEL: @slice_reversed(
func.func @slice_reversed(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.slice
  // CHECK-NEXT: return [[R]]
  %r = ndarray.slice %x starts [3] steps [-1] : tensor<4xf32> -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// And its transpose.
// CHECK-LABEL: @pad_reversed(
func.func @pad_reversed(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: [[R:%.+]] = ndarray.pad
  // CHECK-NEXT: return [[R]]
  %r = ndarray.pad %x starts [3] steps [-1] : tensor<4xf32> -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// The padding is +0.0, whatever the operand is.
// CHECK-LABEL: @pad_negative_zero(
func.func @pad_negative_zero() -> tensor<6xf32> {
  // CHECK: [[R:%.+]] = ndarray.pad
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant -0.0 : f32 -> tensor<4xf32>
  %r = ndarray.pad %k starts [1] steps [1] : tensor<4xf32> -> tensor<6xf32>
  return %r : tensor<6xf32>
}
