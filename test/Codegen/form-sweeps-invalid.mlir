// The functions that tnp-form-sweeps refuses.
// RUN: tnp-opt %s -verify-diagnostics -tnp-form-sweeps

// Extents are static.
// expected-error @below {{must take and return tensors that have their extents, not 'tensor<?xf32>'}}
func.func @f(%x: tensor<?xf32>) {
  return
}
