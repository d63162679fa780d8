// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-outline-launches | FileCheck %s

// Constants go into the kernel, and all else that it uses becomes a word.
// CHECK-LABEL: func.func @main(
// CHECK-COUNT-2: llvm.store
// CHECK: call @tnp_gpu_launch(%c0_i64,
// CHECK: gpu.module @kernels
// CHECK-NEXT: gpu.func @main_0(%{{[^,]+}}, %{{[^,]+}}) kernel
// CHECK: llvm.mlir.global external constant @tnp_gpu_kernels("main_0 \00")
func.func @main(%a: memref<8xi64>, %n: i64) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %n, %a[%c1] : memref<8xi64>
    gpu.terminator
  }
  return
}

// -----

func.func @float(%a: memref<f32>, %v: f32) {
  %c1 = arith.constant 1 : index
  // expected-error @below {{may capture only buffers, pointers and integers}}
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %v, %a[] : memref<f32>
    gpu.terminator
  }
  return
}

// -----

// A loop that holds a barrier starts with a convergent op. Another one does not.
// CHECK-LABEL: gpu.func @loops_0(
// CHECK: scf.for
// CHECK: nvvm.bar.warp.sync
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.store
func.func @loops(%a: memref<8xindex>, %n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%bx = %n, %by = %c1, %bz = %c1) {
    scf.for %i = %c1 to %n step %c1 {
      scf.for %j = %c1 to %tx step %c1 {
        memref.store %j, %a[%tx] : memref<8xindex>
      }
      gpu.barrier
    }
    gpu.terminator
  }
  return
}

// -----

// A buffer of run-time size goes as its address and its sizes.
// CHECK-LABEL: func.func @sizes(
// CHECK: memref.dim
// CHECK: gpu.func @sizes_0([[FIRST:%[^:]+]]: memref<i64>, [[ROWS:%[^:]+]]: index, %{{[^:]+}}: i64) kernel
// CHECK: memref.reinterpret_cast [[FIRST]] to offset: [0], sizes: [[[ROWS]], 3], strides: [3, 1]
func.func @sizes(%a: memref<?x3xi64>, %n: i64) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %n, %a[%c1, %c1] : memref<?x3xi64>
    gpu.terminator
  }
  return
}
