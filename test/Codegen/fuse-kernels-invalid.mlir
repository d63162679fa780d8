// The ops that tnp-fuse-kernels refuses.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-fuse-kernels

// ndarray ops must have been lowered.
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{cannot be part of a kernel}}
  %r = ndarray.exp %x : tensor<4xf32>
  return
}

// -----

// Only three linalg ops are known.
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{must be a generic, a reduce or a contract, on tensors}}
  %r = linalg.copy ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// No index divides.
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{must have linear indexing maps}}
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A generic writes in order.
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{must write each element of one new result}}
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (3 - i)>],
      iterator_types = ["parallel"]} ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A generic does not read its output.
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{must write each element of one new result}}
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %out : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
