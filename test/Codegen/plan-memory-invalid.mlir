// All arithmetic must have been moved into kernels.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-plan-memory

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{is outside any kernel}}
  %r = arith.negf %x : tensor<4xf32>
  return %r : tensor<4xf32>
}
