// The constraints on all arrays, and those of the ops without operands.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// An extent that is not static is in the encoding.
func.func @f(%a: tensor<?xf32>) {
  // expected-error @below {{must be a tensor of one of NumPy's dtypes}}
  %r = ndarray.negative %a : tensor<?xf32>
  return
}

// -----

// The rank is known.
func.func @f(%a: tensor<*xf32>) {
  // expected-error @below {{must be a tensor of one of NumPy's dtypes}}
  %r = "ndarray.negative"(%a) : (tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

// The element type is one of the dtypes.
func.func @f(%a: tensor<4xi24>) {
  // expected-error @below {{must be a tensor of one of NumPy's dtypes}}
  %r = ndarray.negative %a : tensor<4xi24>
  return
}

// -----

// An operand's size in bytes fits in 64 bits.
func.func @f(%a: tensor<4611686018427387904xf32>) {
  // expected-error @below {{its byte count overflows}}
  %r = ndarray.negative %a : tensor<4611686018427387904xf32>
  return
}

// -----

// So does a result's.
func.func @f(%a: tensor<f32>) {
  // expected-error @below {{its byte count overflows}}
  %r = ndarray.broadcast %a axes [] : tensor<f32> -> tensor<4611686018427387904xf32>
  return
}

// -----

// The rank is bounded.
func.func @f() {
  // expected-error @below {{an array has at most}}
  %r = ndarray.constant true ->
      tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x
             1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xi1>
  return
}

// -----

// A constant has the element type.
func.func @f() {
  // expected-error @below {{value has the element type}}
  %r = ndarray.constant 1.0 : f64 -> tensor<4xf32>
  return
}

// -----

// A constant is one number.
func.func @f() {
  // expected-error @below {{that is a number}}
  %r = ndarray.constant dense<[1, 2]> : tensor<2xi32> -> tensor<2xi32>
  return
}

// -----

// iota gives int64.
func.func @f() {
  // expected-error @below {{must have the result type 'tensor<4xi64>'}}
  %r = ndarray.iota : tensor<4xi32>
  return
}

// -----

// iota has one axis.
func.func @f() {
  // expected-error @below {{must have the result type 'tensor<4xi64>'}}
  %r = ndarray.iota : tensor<2x2xi64>
  return
}

// -----

// A constant is a number.
func.func @f() {
  // expected-error @below {{that is a number}}
  %r = ndarray.constant "one" : f32 -> tensor<4xf32>
  return
}

// -----

// Arrays have no other encoding.
func.func @f(%x: tensor<4xf32, "sparse">) {
  // expected-error @below {{static or with its extents as its encoding}}
  %r = ndarray.convert %x : tensor<4xf32, "sparse"> -> tensor<4xf64>
  return
}
