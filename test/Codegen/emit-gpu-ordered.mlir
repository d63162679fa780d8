// RUN: tnp-opt %s -split-input-file -tnp-gpu=until=buffers -tnp-schedule-kernels=gpu -tnp-emit-gpu-kernels -canonicalize -cse | FileCheck %s

// A long scan finds its chunks' totals, scans those, and then scans each chunk.
// CHECK-LABEL: func.func @scan(
// CHECK: gpu.launch
// CHECK-COUNT-5: gpu.shuffle up
// CHECK: gpu.launch blocks({{[^=]*}}= %c1,
// CHECK: gpu.launch
func.func @scan(%a: tensor<100000xi32>) -> tensor<100000xi32> {
  %r = ndarray.cumulative sum %a axis 0 : tensor<100000xi32>
  return %r : tensor<100000xi32>
}

// -----

// Short rows are sorted in one launch.
// CHECK-LABEL: func.func private @sort0(
// CHECK: gpu.launch
// CHECK-NOT: gpu.launch
// CHECK: return
func.func @short_sort(%a: tensor<1000xf32>) -> tensor<1000xi64> {
  %r = ndarray.sort positions %a : tensor<1000xf32> -> tensor<1000xi64>
  return %r : tensor<1000xi64>
}

// -----

// Long rows take a pass for each byte, which counts the digits, scans the counts and moves the keys.
// CHECK-LABEL: func.func private @sort0(
// CHECK: scf.for {{.*}} to %c4_i64
// CHECK: gpu.launch
// CHECK: llvm.atomicrmw add
// CHECK: gpu.launch
// CHECK: gpu.shuffle up
// CHECK: gpu.launch
// CHECK-COUNT-8: nvvm.vote.sync ballot
// CHECK-NOT: gpu.launch
// CHECK: return
func.func @long_sort(%a: tensor<5000xf32>) -> tensor<5000xf32> {
  %r = ndarray.sort %a : tensor<5000xf32> -> tensor<5000xf32>
  return %r : tensor<5000xf32>
}

// -----

// Integers are added atomically.
// CHECK-LABEL: func.func @counts(
// CHECK: llvm.atomicrmw add
func.func @counts(%a: tensor<9xi32>, %u: tensor<900x1xi32>, %i: tensor<900xi64>) -> tensor<9xi32> {
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<9xi32>, tensor<900x1xi32>, tensor<900xi64>) -> tensor<9xi32>
  return %r : tensor<9xi32>
}

// -----

// Floats are sorted by their places, and added in their order.
// CHECK-LABEL: func.func @sums(
// CHECK-NOT: atomic
// CHECK-COUNT-3: gpu.launch
// CHECK-NOT: atomic
// CHECK: arith.addf
func.func @sums(%a: tensor<9xf32>, %u: tensor<900x1xf32>, %i: tensor<900xi64>) -> tensor<9xf32> {
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<9xf32>, tensor<900x1xf32>, tensor<900xi64>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
