// The modules that tnp-form-sweeps refuses.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-form-sweeps

func.func private @kernel(%x: tensor<4xf32>) -> tensor<4xf32> attributes {tnp.kernel} {
  return %x : tensor<4xf32>
}

// A kernel may become a stage, which only its sweep can call.
func.func @f(%x: tensor<4xf32>) {
  %a = call @kernel(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @below {{must be the only call of its kernel}}
  %b = call @kernel(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// Extents are static.
// expected-error @below {{must take and return tensors of static shape, not 'tensor<?xf32>'}}
func.func @f(%x: tensor<?xf32>) {
  return
}
