// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg -tnp-make-strided-kernel -verify-diagnostics

// A reversal's offset comes from the placeholder, and would be wrong for every other extent.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{has an index that holds for one extent only}}
  %r = ndarray.slice %x starts [3] steps [-1] : tensor<4xf32> -> tensor<4xf32>
  return %r : tensor<4xf32>
}
