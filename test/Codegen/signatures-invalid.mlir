// The functions that the passes on tensors refuse.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-fuse-kernels
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-plan-memory
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-make-strided-kernel

// There is no control flow.
// expected-error @below {{must have a body of one block}}
func.func @f() {
  cf.br ^next
^next:
  return
}

// -----

// An extent is a number or an expression.
// expected-error @below {{must take and return tensors that have their extents, not 'tensor<?xf32>'}}
func.func @f(%x: tensor<?xf32>) {
  return
}

// -----

// Arguments are tensors.
// expected-error @below {{must take and return tensors that have their extents, not 'f32'}}
func.func @f(%x: f32) {
  return
}
