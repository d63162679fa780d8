// The functions that ndarray-transpose finds not to be linear.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -ndarray-transpose

// exp has no transpose.
func.func @f(%x: tensor<4xf32> {ndarray.linear}) -> tensor<4xf32> {
  // expected-error @below {{is not linear in operand 0}}
  %r = ndarray.exp %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A quotient is not linear in its divisor.
func.func @f(%k: tensor<4xf32>, %x: tensor<4xf32> {ndarray.linear}) -> tensor<4xf32> {
  // expected-error @below {{is not linear in operand 1}}
  %r = ndarray.divide %k, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// Nor is select in its condition.
// expected-error @below {{has a linear value that is no float}}
func.func @f(%k: tensor<4xf32>, %c: tensor<4xi1> {ndarray.linear}) -> tensor<4xf32> {
  %r = ndarray.select %c, %k, %k : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// Of the reductions, only the sum is linear.
func.func @f(%x: tensor<4xf32> {ndarray.linear}) -> tensor<f32> {
  // expected-error @below {{is not linear in operand 0}}
  %r = ndarray.reduce max %x axes [0] : tensor<4xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// A product needs one known factor.
func.func @f(%x: tensor<4xf32> {ndarray.linear}) -> tensor<4xf32> {
  // expected-error @below {{is not linear in both operands at once}}
  %r = ndarray.multiply %x, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// So does dot_general.
func.func @f(%x: tensor<4xf32> {ndarray.linear}) -> tensor<f32> {
  // expected-error @below {{is not linear in both operands at once}}
  %r = ndarray.dot_general %x, %x batch [] by [] contract [0] by [0]
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// Rounding is not linear.
func.func @f(%x: tensor<4xf32> {ndarray.linear}) -> tensor<4xi32> {
  // expected-error @below {{makes no float of a linear value}}
  %r = ndarray.convert %x : tensor<4xf32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}
