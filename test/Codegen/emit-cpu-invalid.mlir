// The kernels that tnp-emit-cpu-kernels refuses.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-emit-cpu-kernels

// A kernel is on buffers.
// expected-error @below {{must be one block, on buffers}}
func.func @f(%x: tensor<4xf32>) attributes {tnp.kernel} {
  return
}

// -----

// It has no control flow.
// expected-error @below {{must be one block, on buffers}}
func.func @f() attributes {tnp.kernel} {
  cf.br ^next
^next:
  return
}

// -----

// It stores something.
// expected-error @below {{must store results of one shape}}
func.func @f(%x: memref<4xf32>) attributes {tnp.kernel} {
  return
}

// -----

// One loop nest stores all of its results.
// expected-error @below {{must store results of one shape}}
func.func @f(%a: memref<4xf32>, %b: memref<2xf32>) attributes {tnp.kernel} {
  %x = bufferization.to_tensor %a restrict : memref<4xf32> to tensor<4xf32>
  %y = bufferization.to_tensor %b restrict : memref<2xf32> to tensor<2xf32>
  bufferization.materialize_in_destination %x in writable %a
      : (tensor<4xf32>, memref<4xf32>) -> ()
  bufferization.materialize_in_destination %y in writable %b
      : (tensor<2xf32>, memref<2xf32>) -> ()
  return
}

// -----

// What it stores is computed by linalg.
func.func @f(%in: memref<4xf32>, %out: memref<4xf32>) attributes {tnp.kernel} {
  %x = bufferization.to_tensor %in restrict : memref<4xf32> to tensor<4xf32>
  %r = arith.negf %x : tensor<4xf32>
  // expected-error @below {{must read arguments of the kernel or results of linalg ops}}
  bufferization.materialize_in_destination %r in writable %out
      : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// Its linalg ops are those that fuse.
func.func @f(%in: memref<4xf32>, %out: memref<4xf32>) attributes {tnp.kernel} {
  %x = bufferization.to_tensor %in restrict : memref<4xf32> to tensor<4xf32>
  // expected-error @below {{must be a generic, a reduce or a contract, on tensors}}
  %r = linalg.copy ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %r in writable %out
      : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// Only what is in memory can be indexed.
func.func @f(%in: memref<4xf32>, %out: memref<4xf32>) attributes {tnp.kernel} {
  %x = bufferization.to_tensor %in restrict : memref<4xf32> to tensor<4xf32>
  %zero = arith.constant 0 : index
  %n = arith.negf %x : tensor<4xf32>
  // expected-error @below {{must read an argument of the kernel}}
  %first = tensor.extract %n[%zero] : tensor<4xf32>
  bufferization.materialize_in_destination %x in writable %out
      : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// A product shares its kernel with no other result.
func.func @f(%in: memref<4x4xf32>, %a: memref<4x4xf32>, %b: memref<4x4xf32>)
    attributes {tnp.kernel} {
  %x = bufferization.to_tensor %in restrict : memref<4x4xf32> to tensor<4x4xf32>
  // expected-error @below {{must give the kernel's only result}}
  %r = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  bufferization.materialize_in_destination %r in writable %a
      : (tensor<4x4xf32>, memref<4x4xf32>) -> ()
  bufferization.materialize_in_destination %x in writable %b
      : (tensor<4x4xf32>, memref<4x4xf32>) -> ()
  return
}

// -----

// Results go to the kernel's arguments.
func.func @kernel(%x: memref<4xf32>) attributes {tnp.kernel} {
  %t = bufferization.to_tensor %x restrict : memref<4xf32> to tensor<4xf32>
  %local = memref.alloc() : memref<4xf32>
  // expected-error @below {{must write to an argument of the kernel}}
  bufferization.materialize_in_destination %t in writable %local : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// A product overwrites its result.
func.func @kernel(%x: memref<8x8xf32>, %out: memref<8x8xf32>) attributes {tnp.kernel} {
  %t = bufferization.to_tensor %x restrict : memref<8x8xf32> to tensor<8x8xf32>
  // expected-error @below {{must start from zero}}
  %r = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%t, %t : tensor<8x8xf32>, tensor<8x8xf32>) outs(%t : tensor<8x8xf32>) -> tensor<8x8xf32>
  bufferization.materialize_in_destination %r in writable %out : (tensor<8x8xf32>, memref<8x8xf32>) -> ()
  return
}
