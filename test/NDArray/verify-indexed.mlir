// The constraints of the ops that join, index, order or reinterpret.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// concat's operands agree in their other extents.
func.func @f(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // expected-error @below {{shapes do not match: (2, 3) and (2, 4)}}
  %r = ndarray.concat %a, %b axis 0 : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<4x3xf32>
  return
}

// -----

// gather has a start for each of its axes.
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs a start for each of the axes (0,)}}
  %r = ndarray.gather %a[] axes [0] : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// gather's window fits.
func.func @f(%a: tensor<4xf32>, %i: tensor<i64>) {
  // expected-error @below {{the window (5,) is larger than (4,)}}
  %r = ndarray.gather %a[%i] axes [0] : (tensor<4xf32>, tensor<i64>) -> tensor<5xf32>
  return
}

// -----

// scatter has a window for each start.
func.func @f(%a: tensor<4xf32>, %i: tensor<2xi64>) {
  // expected-error @below {{needs a window for each start of (2,), got (4,)}}
  %r = ndarray.scatter set %a, %a[%i] axes [0]
      : (tensor<4xf32>, tensor<4xf32>, tensor<2xi64>) -> tensor<4xf32>
  return
}

// -----

// cumulative adds no bools.
func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{needs numbers, got bool}}
  %r = ndarray.cumulative sum %a axis 0 : tensor<4xi1>
  return
}

// -----

// sort needs an axis.
func.func @f(%a: tensor<f32>) {
  // expected-error @below {{needs an axis}}
  %r = ndarray.sort %a : tensor<f32> -> tensor<f32>
  return
}

// -----

// bitcast keeps the size.
func.func @f(%a: tensor<f32>) {
  // expected-error @below {{sizes differ: float32 and int64}}
  %r = ndarray.bitcast %a : tensor<f32> -> tensor<i64>
  return
}

// -----

// Floats have no bits to combine.
func.func @f(%a: tensor<f32>) {
  // expected-error @below {{needs bools or integers, got float32}}
  %r = ndarray.bitwise_and %a, %a : tensor<f32>
  return
}

// -----

// fourier takes complex numbers.
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs complex elements, got float32}}
  %r = ndarray.fourier %a axis 0 : tensor<4xf32>
  return
}

// -----

// fourier's length has small factors.
func.func @f(%a: tensor<74xcomplex<f32>>) {
  // expected-error @below {{needs a length whose prime factors are at most 31, got 74}}
  %r = ndarray.fourier inverse %a axis 0 : tensor<74xcomplex<f32>>
  return
}
