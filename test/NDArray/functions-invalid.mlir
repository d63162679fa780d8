// The functions that all four transformations refuse.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -ndarray-jvp
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -ndarray-split
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -ndarray-transpose
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -ndarray-vectorize

// There is no control flow.
// expected-error @below {{must have a body of one block}}
func.func @f(%x: tensor<4xf32> {ndarray.linear}) {
  cf.br ^next
^next:
  return
}

// -----

// Every argument is an array.
// expected-error @below {{has an argument that is no array: 'f32'}}
func.func @f(%x: tensor<4xf32> {ndarray.linear}, %y: f32) {
  return
}

// -----

// Ops of other dialects have no rules.
func.func @f(%x: tensor<4xf32> {ndarray.linear}) {
  // expected-error @below {{is no ndarray op}}
  %r = arith.negf %x : tensor<4xf32>
  return
}
