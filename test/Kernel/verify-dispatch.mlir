// The constraints of kernel.dispatch.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// It stores something.
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{must end by yielding at least one value}}
  kernel.dispatch ins(%x : tensor<4xf32>) {
  ^bb0(%in: tensor<4xf32>):
    kernel.yield
  }
  return
}

// -----

// It is on tensors or on buffers.
func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{must take tensors and have results, or take buffers}}
  %r = kernel.dispatch ins(%x : memref<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    kernel.yield %in : tensor<4xf32>
  }
  return
}

// -----

// Its body takes its operands.
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{must have a body that takes its operands as tensors}}
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<2xf32>):
    kernel.yield %in : tensor<2xf32>
  }
  return
}

// -----

// What it yields has a place.
func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{must have a result or a buffer for each value that it yields}}
  kernel.dispatch ins(%x : memref<4xf32>) {
  ^bb0(%in: tensor<4xf32>):
    kernel.yield %in : tensor<4xf32>
  }
  return
}

// -----

// A tied operand is like its result.
func.func @f(%x: tensor<4xf32>, %y: tensor<2xf32>) {
  // expected-error @below {{must tie each of its outs to a result of the same type}}
  %r = kernel.dispatch ins(%x : tensor<4xf32>) outs(%y : tensor<2xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>, %old: tensor<2xf32>):
    kernel.yield %in : tensor<4xf32>
  }
  return
}

// -----

// One loop nest stores all of its results.
func.func @f(%x: tensor<4xf32>, %y: tensor<2xf32>) {
  // expected-error @below {{must yield values of one shape}}
  %r:2 = kernel.dispatch ins(%x, %y : tensor<4xf32>, tensor<2xf32>) -> tensor<4xf32>, tensor<2xf32> {
  ^bb0(%a: tensor<4xf32>, %b: tensor<2xf32>):
    kernel.yield %a, %b : tensor<4xf32>, tensor<2xf32>
  }
  return
}

// -----

// What it stores is computed by fusible ops.
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{must yield its arguments or results of fusible ops}}
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    %n = arith.negf %in : tensor<4xf32>
    kernel.yield %n : tensor<4xf32>
  }
  return
}

// -----

// So is what its ops read.
func.func @f(%x: tensor<4xf32>) {
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    %n = arith.negf %in : tensor<4xf32>
    // expected-error @below {{must read arguments of the kernel or results of fusible ops}}
    %i = tensor.insert_slice %n into %in[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    kernel.yield %i : tensor<4xf32>
  }
  return
}

// -----

// Its linalg ops are those that fuse.
func.func @f(%x: tensor<4xf32>) {
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    // expected-error @below {{must be a generic, a reduce or a contract, on tensors}}
    %c = linalg.copy ins(%in : tensor<4xf32>) outs(%in : tensor<4xf32>) -> tensor<4xf32>
    kernel.yield %c : tensor<4xf32>
  }
  return
}

// -----

// Only what is in memory can be indexed.
func.func @f(%x: tensor<4xf32>) {
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    %zero = arith.constant 0 : index
    %n = arith.negf %in : tensor<4xf32>
    // expected-error @below {{must read an argument of the kernel}}
    %first = tensor.extract %n[%zero] : tensor<4xf32>
    kernel.yield %in : tensor<4xf32>
  }
  return
}

// -----

// A gather is the whole body of a generic.
func.func @f(%x: tensor<4xf32>) {
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    %zero = arith.constant 0 : index
    // expected-error @below {{must give a generic's result}}
    %first = tensor.extract %in[%zero] : tensor<4xf32>
    kernel.yield %in : tensor<4xf32>
  }
  return
}

// -----

// A running combination shares its kernel with no other result.
func.func @f(%x: tensor<4xf32>) {
  %r:2 = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32>, tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    // expected-error @below {{must give the kernel's only result}}
    %c = ordered.cumulative %in axis 0 : tensor<4xf32> {
    ^bb0(%next: f32, %sofar: f32):
      ordered.yield %next : f32
    }
    kernel.yield %c, %in : tensor<4xf32>, tensor<4xf32>
  }
  return
}

// -----

// A scatter works in place.
func.func @f(%x: tensor<4xf32>) {
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    // expected-error @below {{must update the kernel's tied operand}}
    %s = ordered.scatter %in, %in[] axes [] : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> {
    ^bb0(%update: f32, %old: f32):
      ordered.yield %update : f32
    }
    kernel.yield %s : tensor<4xf32>
  }
  return
}

// -----

// A sort fuses with nothing.
func.func @f(%x: tensor<4xf32>) {
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    // expected-error @below {{must go from the kernel's only input to its only result}}
    %s = ordered.sort %in as float : tensor<4xf32> -> tensor<4xf32>
    kernel.yield %in : tensor<4xf32>
  }
  return
}

// -----

// A contraction overwrites its result.
func.func @f(%x: tensor<8x8xf32>) {
  %r = kernel.dispatch ins(%x : tensor<8x8xf32>) -> tensor<8x8xf32> {
  ^bb0(%in: tensor<8x8xf32>):
    // expected-error @below {{must start from zero}}
    %p = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
        affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
        ins(%in, %in : tensor<8x8xf32>, tensor<8x8xf32>) outs(%in : tensor<8x8xf32>) -> tensor<8x8xf32>
    kernel.yield %p : tensor<8x8xf32>
  }
  return
}

// -----

// It extends nothing but 16-bit floats.
func.func @f(%x: tensor<8x8xf64>) {
  %r = kernel.dispatch ins(%x : tensor<8x8xf64>) -> tensor<8x8xf32> {
  ^bb0(%in: tensor<8x8xf64>):
    %e = tensor.empty() : tensor<8x8xf32>
    %zeros = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]} outs(%e : tensor<8x8xf32>) {
    ^bb0(%out: f32):
      %zero = arith.constant 0.0 : f32
      linalg.yield %zero : f32
    } -> tensor<8x8xf32>
    // expected-error @below {{must multiply its result's type, or one 16-bit float into float32}}
    %p = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
        affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
        ins(%in, %in : tensor<8x8xf64>, tensor<8x8xf64>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
    kernel.yield %p : tensor<8x8xf32>
  }
  return
}

// -----

// Its epilogue has no branches.
func.func @f(%x: tensor<8x8xf32>) {
  %r = kernel.dispatch ins(%x : tensor<8x8xf32>) -> tensor<8x8xf32> {
  ^bb0(%in: tensor<8x8xf32>):
    %e = tensor.empty() : tensor<8x8xf32>
    %zeros = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]} outs(%e : tensor<8x8xf32>) {
    ^bb0(%out: f32):
      %zero = arith.constant 0.0 : f32
      linalg.yield %zero : f32
    } -> tensor<8x8xf32>
    // expected-error @below {{must have only elementwise ops beside it}}
    %p = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
        affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
        ins(%in, %in : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
    %i = tensor.insert_slice %p into %in[0, 0] [8, 8] [1, 1] : tensor<8x8xf32> into tensor<8x8xf32>
    kernel.yield %i : tensor<8x8xf32>
  }
  return
}

// -----

// A contraction keeps its partial sums in its result's buffer.
func.func @f(%x: tensor<8x8xf32>) {
  %r = kernel.dispatch outs(%x : tensor<8x8xf32>) -> tensor<8x8xf32> {
  ^bb0(%in: tensor<8x8xf32>):
    %e = tensor.empty() : tensor<8x8xf32>
    %zeros = linalg.generic {indexing_maps = [affine_map<(m, n) -> (m, n)>],
        iterator_types = ["parallel", "parallel"]} outs(%e : tensor<8x8xf32>) {
    ^bb0(%unused: f32):
      %zero = arith.constant 0.0 : f32
      linalg.yield %zero : f32
    } -> tensor<8x8xf32>
    // expected-error @below {{must be in a kernel that has no tied operand}}
    %p = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
        affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
        ins(%in, %in : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
    kernel.yield %p : tensor<8x8xf32>
  }
  return
}
