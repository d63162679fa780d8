// The constraints of the elementwise ops.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// add takes no bools.
func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{needs numbers, got bool}}
  %r = ndarray.add %a, %a : tensor<4xi1>
  return
}

// -----

// subtract takes no bools.
func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{needs numbers, got bool}}
  %r = ndarray.subtract %a, %a : tensor<4xi1>
  return
}

// -----

// multiply takes no bools.
func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{needs numbers, got bool}}
  %r = ndarray.multiply %a, %a : tensor<4xi1>
  return
}

// -----

// floor_divide takes no bools.
func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{needs real numbers, got bool}}
  %r = ndarray.floor_divide %a, %a : tensor<4xi1>
  return
}

// -----

// remainder takes no bools.
func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{needs real numbers, got bool}}
  %r = ndarray.remainder %a, %a : tensor<4xi1>
  return
}

// -----

// negative takes no bools.
func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{needs numbers, got bool}}
  %r = ndarray.negative %a : tensor<4xi1>
  return
}

// -----

// abs takes no bools.
func.func @f(%a: tensor<4xi1>) {
  // expected-error @below {{needs real numbers, got bool}}
  %r = ndarray.abs %a : tensor<4xi1>
  return
}

// -----

// divide takes only floats.
func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{needs floats, got int32}}
  %r = ndarray.divide %a, %a : tensor<4xi32>
  return
}

// -----

// exp takes only floats.
func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{needs floats, got int32}}
  %r = ndarray.exp %a : tensor<4xi32>
  return
}

// -----

// log takes only floats.
func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{needs floats, got int32}}
  %r = ndarray.log %a : tensor<4xi32>
  return
}

// -----

// tanh takes only floats.
func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{needs floats, got int32}}
  %r = ndarray.tanh %a : tensor<4xi32>
  return
}

// -----

// sqrt takes only floats.
func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{needs floats, got int32}}
  %r = ndarray.sqrt %a : tensor<4xi32>
  return
}

// -----

// random_bits takes only int64.
func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{needs int64, got int32}}
  %r = ndarray.random_bits %a, %a : tensor<4xi32>
  return
}

// -----

// A binary op does not promote.
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf64>) {
  // expected-error @below {{all of {lhs, rhs, result} have same type}}
  %r = "ndarray.maximum"(%a, %b) : (tensor<4xf32>, tensor<4xf64>) -> tensor<4xf64>
  return
}

// -----

// A binary op does not broadcast.
func.func @f(%a: tensor<4xf32>, %b: tensor<1xf32>) {
  // expected-error @below {{all of {lhs, rhs, result} have same type}}
  %r = "ndarray.minimum"(%a, %b) : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return
}

// -----

// A binary op keeps its type.
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{all of {lhs, rhs, result} have same type}}
  %r = "ndarray.add"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf64>
  return
}

// -----

// A unary op keeps its type.
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{all of {input, result} have same type}}
  %r = "ndarray.exp"(%a) : (tensor<4xf32>) -> tensor<4xf64>
  return
}

// -----

// compare takes operands of one type.
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf64>) {
  // expected-error @below {{all of {lhs, rhs} have same type}}
  %r = "ndarray.compare"(%a, %b) <{comparison = 2
      : i32}> : (tensor<4xf32>, tensor<4xf64>) -> tensor<4xi1>
  return
}

// -----

// compare gives bools.
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{result is a bool tensor with the shape of lhs}}
  %r = "ndarray.compare"(%a, %b) <{comparison = 2
      : i32}> : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// compare keeps the shape.
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{result is a bool tensor with the shape of lhs}}
  %r = "ndarray.compare"(%a, %b) <{comparison = 2
      : i32}> : (tensor<4xf32>, tensor<4xf32>) -> tensor<2xi1>
  return
}

// -----

// compare knows six comparisons.
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{enum values for attribute 'comparison'}}
  %r = ndarray.compare near %a, %a : tensor<4xf32>
  return
}

// -----

// select's condition is bool.
func.func @f(%a: tensor<4xi32>, %b: tensor<4xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{condition is a bool tensor with the shape of result}}
  %r = "ndarray.select"(%a, %b, %c)
      : (tensor<4xi32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// select's condition has the result's shape.
func.func @f(%a: tensor<1xi1>, %b: tensor<4xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{condition is a bool tensor with the shape of result}}
  %r = "ndarray.select"(%a, %b, %c) : (tensor<1xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// select chooses between operands of one type.
func.func @f(%a: tensor<4xi1>, %b: tensor<4xf32>, %c: tensor<4xf64>) {
  // expected-error @below {{all of {on_true, on_false, result} have same type}}
  %r = "ndarray.select"(%a, %b, %c) : (tensor<4xi1>, tensor<4xf32>, tensor<4xf64>) -> tensor<4xf32>
  return
}

// -----

// convert keeps the shape.
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{must have the result type 'tensor<4xi32>'}}
  %r = ndarray.convert %a : tensor<4xf32> -> tensor<2x2xi32>
  return
}
