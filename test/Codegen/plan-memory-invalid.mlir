// All arithmetic must have been moved into kernels, and each tie must have a result of its own.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-plan-memory

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{is outside any kernel}}
  %r = arith.negf %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// expected-error @below {{must tie argument 0 to a result of its type}}
func.func @f(%x: tensor<4xf32> {tnp.aliasing_output = 0}, %y: tensor<8xf32>) -> tensor<8xf32> {
  return %y : tensor<8xf32>
}

// -----

// expected-error @below {{must tie argument 1 to a result of its type that no other argument is tied to}}
func.func @f(%x: tensor<4xf32> {tnp.aliasing_output = 0}, %y: tensor<4xf32> {tnp.aliasing_output = 0})
    -> tensor<4xf32> {
  return %y : tensor<4xf32>
}
