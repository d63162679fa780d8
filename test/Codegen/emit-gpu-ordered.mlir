// RUN: tnp-opt %s -split-input-file -tnp-gpu=until=buffers -tnp-emit-gpu-kernels -canonicalize -cse | FileCheck %s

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

// A sort is a kernel, whose function loops over the merges.
// CHECK-LABEL: func.func private @sort0(
// CHECK-COUNT-2: gpu.launch
// CHECK: scf.while
// CHECK: gpu.launch
func.func @sort(%a: tensor<1000xf32>) -> tensor<1000xi64> {
  %r = ndarray.sort positions %a : tensor<1000xf32> -> tensor<1000xi64>
  return %r : tensor<1000xi64>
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

// Floats are sorted by their addresses, and added in their order.
// CHECK-LABEL: func.func @sums(
// CHECK-NOT: atomic
// CHECK: llvm.ptrtoint
// CHECK-NOT: atomic
// CHECK: arith.addf
func.func @sums(%a: tensor<9xf32>, %u: tensor<900x1xf32>, %i: tensor<900xi64>) -> tensor<9xf32> {
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<9xf32>, tensor<900x1xf32>, tensor<900xi64>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
