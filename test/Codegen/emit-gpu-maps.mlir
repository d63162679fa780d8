// RUN: tnp-opt %s -split-input-file -tnp-gpu=until=buffers -tnp-schedule-kernels=gpu -tnp-emit-gpu-kernels -canonicalize -cse | FileCheck %s

// Each thread takes 16 bytes, and neighbouring threads neighbouring ones.
// CHECK-LABEL: func.func @vectors(
// CHECK: gpu.launch blocks({{.*}} = %c4, {{.*}} threads({{.*}} = %c256,
// CHECK-NOT: scf.if
// CHECK: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr -> vector<4xf32>
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<4xf32>
func.func @vectors(%a: tensor<4096xf32>) -> tensor<4096xf32> {
  %r = ndarray.multiply %a, %a : tensor<4096xf32>
  return %r : tensor<4096xf32>
}

// -----

// What is left over goes to further threads, an element each.
// CHECK-LABEL: func.func @tail(
// CHECK: arith.negf {{.*}} : vector<2xf64>
// CHECK: } else {
// CHECK: arith.negf {{.*}} : f64
func.func @tail(%a: tensor<1001xf64>) -> tensor<1001xf64> {
  %r = ndarray.negative %a : tensor<1001xf64>
  return %r : tensor<1001xf64>
}

// -----

// A few elements get one thread.
// CHECK-LABEL: func.func @few(
// CHECK: gpu.launch {{.*}} threads({{.*}} = %c1, {{.*}} = %c1, {{.*}} = %c1) {
// CHECK-NEXT: scf.for
func.func @few(%a: tensor<3xf32>) -> tensor<3xf32> {
  %r = ndarray.negative %a : tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----

// A transposed operand passes through a table of 32 by 33.
// CHECK-LABEL: func.func @transposed(
// CHECK: dynamic_shared_memory_size %c4224_i32
// CHECK: llvm.store {{.*}} : f32, !llvm.ptr<3>
// CHECK: gpu.barrier
// CHECK: llvm.load {{.*}} : !llvm.ptr<3> -> f32
func.func @transposed(%a: tensor<100x70xf32>) -> tensor<70x100xf32> {
  %r = ndarray.transpose %a permutation [1, 0] : tensor<100x70xf32> -> tensor<70x100xf32>
  return %r : tensor<70x100xf32>
}
