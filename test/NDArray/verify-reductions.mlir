// The constraints of the reductions and of dot_general.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// reduce's axes are the operand's.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{axis 2 is out of range for (2, 3)}}
  %r = ndarray.reduce sum %a axes [2] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

// reduce's axes are distinct.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{axis 1 is repeated}}
  %r = ndarray.reduce sum %a axes [1, 1] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

// reduce's axes ascend.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{axes must ascend, got (1, 0)}}
  %r = ndarray.reduce sum %a axes [1, 0] : tensor<2x3xf32> -> tensor<f32>
  return
}

// -----

// reduce drops its axes.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{must have the result type 'tensor<2xf32>'}}
  %r = ndarray.reduce max %a axes [1] : tensor<2x3xf32> -> tensor<2x1xf32>
  return
}

// -----

// A sum is a number.
func.func @f(%a: tensor<3xi1>) {
  // expected-error @below {{needs numbers, got bool}}
  %r = ndarray.reduce sum %a axes [0] : tensor<3xi1> -> tensor<i1>
  return
}

// -----

// So is a product.
func.func @f(%a: tensor<3xi1>) {
  // expected-error @below {{needs numbers, got bool}}
  %r = ndarray.reduce prod %a axes [0] : tensor<3xi1> -> tensor<i1>
  return
}

// -----

// reduce knows four combiners.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{enum values for attribute 'combiner'}}
  %r = ndarray.reduce mean %a axes [0] : tensor<3xf32> -> tensor<f32>
  return
}

// -----

// arg_reduce looks for an extreme.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs max or min}}
  %r = ndarray.arg_reduce sum %a axis 0 : tensor<3xf32> -> tensor<i64>
  return
}

// -----

// arg_reduce's axis is the operand's.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{axis 1 is out of range for (3,)}}
  %r = ndarray.arg_reduce max %a axis 1 : tensor<3xf32> -> tensor<i64>
  return
}

// -----

// arg_reduce needs an element to choose.
func.func @f(%a: tensor<2x0xf32>) {
  // expected-error @below {{axis 1 of (2, 0) is empty}}
  %r = ndarray.arg_reduce min %a axis 1 : tensor<2x0xf32> -> tensor<2xi64>
  return
}

// -----

// arg_reduce gives int64.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{must have the result type 'tensor<2xi64>'}}
  %r = ndarray.arg_reduce max %a axis 1 : tensor<2x3xf32> -> tensor<2xi32>
  return
}

// -----

// arg_reduce drops its axis.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{must have the result type 'tensor<2xi64>'}}
  %r = ndarray.arg_reduce max %a axis 1 : tensor<2x3xf32> -> tensor<3xi64>
  return
}

// -----

// dot_general does not promote.
func.func @f(%a: tensor<3xf32>, %b: tensor<3xf64>) {
  // expected-error @below {{dtypes differ: float32 and float64}}
  %r = ndarray.dot_general %a, %b batch [] by [] contract [0] by [0]
      : (tensor<3xf32>, tensor<3xf64>) -> tensor<f64>
  return
}

// -----

// dot_general takes no bools.
func.func @f(%a: tensor<3xi1>, %b: tensor<3xi1>) {
  // expected-error @below {{needs numbers, got bool}}
  %r = ndarray.dot_general %a, %b batch [] by [] contract [0] by [0]
      : (tensor<3xi1>, tensor<3xi1>) -> tensor<i1>
  return
}

// -----

// dot_general's left axes exist.
func.func @f(%a: tensor<3xf32>, %b: tensor<2x3xf32>) {
  // expected-error @below {{axis 1 is out of range for (3,)}}
  %r = ndarray.dot_general %a, %b batch [] by [] contract [1] by [1]
      : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2xf32>
  return
}

// -----

// dot_general's right axes exist.
func.func @f(%a: tensor<2x3xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{axis 1 is out of range for (3,)}}
  %r = ndarray.dot_general %a, %b batch [] by [] contract [1] by [1]
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

// No left axis is both batched and contracted.
func.func @f(%a: tensor<3xf32>, %b: tensor<3x3xf32>) {
  // expected-error @below {{axis 0 is repeated}}
  %r = ndarray.dot_general %a, %b batch [0] by [0] contract [0] by [1]
      : (tensor<3xf32>, tensor<3x3xf32>) -> tensor<3xf32>
  return
}

// -----

// Nor is a right one.
func.func @f(%a: tensor<3x3xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{axis 0 is repeated}}
  %r = ndarray.dot_general %a, %b batch [0] by [0] contract [1] by [0]
      : (tensor<3x3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

// Batch axes have equal extents.
func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{batch extents differ: (2,) and (3,)}}
  %r = ndarray.dot_general %a, %b batch [0] by [0] contract [] by []
      : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

// Contracted axes have equal extents.
func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{contracting extents differ: (2,) and (3,)}}
  %r = ndarray.dot_general %a, %b batch [] by [] contract [0] by [0]
      : (tensor<2xf32>, tensor<3xf32>) -> tensor<f32>
  return
}

// -----

// Axes come in pairs.
func.func @f(%a: tensor<3xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{contracting extents differ}}
  %r = ndarray.dot_general %a, %b batch [] by [] contract [0] by []
      : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

// The result has the batch axes, then the left ones, then the right ones.
func.func @f(%a: tensor<2x5xf32>, %b: tensor<4x5xf32>) {
  // expected-error @below {{must have the result type 'tensor<5x2x4xf32>'}}
  %r = ndarray.dot_general %a, %b batch [1] by [1] contract [] by []
      : (tensor<2x5xf32>, tensor<4x5xf32>) -> tensor<2x4x5xf32>
  return
}
