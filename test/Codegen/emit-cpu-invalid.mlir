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
// expected-error @below {{must store its arguments or results of linalg ops}}
func.func @f(%in: memref<4xf32>, %out: memref<4xf32>) attributes {tnp.kernel} {
  %x = bufferization.to_tensor %in restrict : memref<4xf32> to tensor<4xf32>
  %r = arith.negf %x : tensor<4xf32>
  bufferization.materialize_in_destination %r in writable %out
      : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// So is what its ops read.
func.func @f(%in: memref<4xf32>, %out: memref<4xf32>) attributes {tnp.kernel} {
  %x = bufferization.to_tensor %in restrict : memref<4xf32> to tensor<4xf32>
  %n = arith.negf %x : tensor<4xf32>
  // expected-error @below {{must read arguments of the kernel or results of linalg ops}}
  %r = tensor.insert_slice %n into %x[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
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

// A running combination shares its kernel with no other result.
func.func @f(%in: memref<4xi32>, %a: memref<4xi32>, %b: memref<4xi32>) attributes {tnp.kernel} {
  %x = bufferization.to_tensor %in restrict : memref<4xi32> to tensor<4xi32>
  // expected-error @below {{must give the kernel's only result}}
  %r = ordered.cumulative %x axis 0 : tensor<4xi32> {
  ^bb0(%next: i32, %sofar: i32):
    ordered.yield %next : i32
  }
  bufferization.materialize_in_destination %r in writable %a : (tensor<4xi32>, memref<4xi32>) -> ()
  bufferization.materialize_in_destination %x in writable %b : (tensor<4xi32>, memref<4xi32>) -> ()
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

// -----

// A sweep calls stages.
// expected-error @below {{must call stages that can run tile by tile}}
func.func @sweep(%x: memref<4xf32>) attributes {tnp.kernel, tnp.sweep} {
  return
}

// -----

func.func private @plain(tensor<4xf32>) -> tensor<4xf32>

// Not just any function is a stage.
// expected-error @below {{must call stages that can run tile by tile}}
func.func @sweep(%in: memref<4xf32>, %out: memref<4xf32>) attributes {tnp.kernel, tnp.sweep} {
  %x = bufferization.to_tensor %in restrict : memref<4xf32> to tensor<4xf32>
  %r = call @plain(%x) : (tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %r in writable %out
      : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// A sweep's loop calls stages too.
// expected-error @below {{must have a loop that can run band by band}}
func.func @sweep() attributes {tnp.kernel, tnp.sweep} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %iterations = arith.constant 8 : i64
  scf.for %i = %zero to %iterations step %one : i64 {
  }
  return
}

// -----

// Only 16-bit floats are extended by a product.
func.func @kernel(%x: memref<8x8xi16>, %out: memref<8x8xi32>) attributes {tnp.kernel} {
  %t = bufferization.to_tensor %x restrict : memref<8x8xi16> to tensor<8x8xi16>
  %empty = tensor.empty() : tensor<8x8xi32>
  %zeros = linalg.generic {indexing_maps = [affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]} outs(%empty : tensor<8x8xi32>) {
  ^bb0(%unused: i32):
    %zero = arith.constant 0 : i32
    linalg.yield %zero : i32
  } -> tensor<8x8xi32>
  // expected-error @below {{must multiply its result's type, or one 16-bit float into float32}}
  %r = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%t, %t : tensor<8x8xi16>, tensor<8x8xi16>) outs(%zeros : tensor<8x8xi32>) -> tensor<8x8xi32>
  bufferization.materialize_in_destination %r in writable %out : (tensor<8x8xi32>, memref<8x8xi32>) -> ()
  return
}
