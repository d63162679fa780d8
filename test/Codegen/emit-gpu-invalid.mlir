// The schedules that tnp-emit-gpu-kernels refuses.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-emit-gpu-kernels

// The emitters choose nothing themselves.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{needs a schedule of the kind #kernel.gpu}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>) {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// The strategy suits the kernel.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{cannot run by the strategy scan}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
      schedule #kernel.gpu<strategy = scan, results = <order = [0]>> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// Only a matmul goes to cuBLAS.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{has no matmul of floats for the library}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
      schedule #kernel.gpu<strategy = serial, results = <order = [0]>, tries_library = true> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// One thread has no lanes.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{cannot reorder, vectorize or transpose}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
      schedule #kernel.gpu<strategy = serial, results = <order = [0], vector = 0, lanes = 4>> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// No access is wider than 16 bytes.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{has more lanes than its accesses are aligned for}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
      schedule #kernel.gpu<strategy = elementwise, results = <order = [0], vector = 0, lanes = 8>> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}
