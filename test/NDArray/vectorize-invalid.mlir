// The batches that ndarray-vectorize finds too big.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics \
// RUN:   -ndarray-vectorize='arguments=0 size=4294967296'

// An argument overflows.
// expected-error @below {{a batched value: an array of shape (4294967296, 4294967296)}}
func.func @f(%x: tensor<4294967296xf32>) {
  return
}

// -----

// A value inside overflows.
// expected-error @below {{broadcast: an array of shape (4294967296, 4294967296)}}
func.func @f(%x: tensor<f32>) {
  %r = ndarray.broadcast %x axes [] : tensor<f32> -> tensor<4294967296xf32>
  return
}
