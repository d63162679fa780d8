// The packed, register-tiled matrix product.
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=buffers -tnp-emit-cpu-kernels=threads=4 \
// RUN:   | FileCheck %s

// A tile's sums stay in registers. One loaded row of the right operand feeds all of them.
// CHECK-LABEL: func.func @tile(
// CHECK: call @tnp_workspace()
// CHECK: [[SUMS:%.+]]:2 = scf.for {{.*}} to %c40_i64
// CHECK-SAME: iter_args([[A:%[a-z0-9_]+]] = {{.*}}, [[B:%[a-z0-9_]+]] =
// CHECK: [[RIGHT:%.+]] = llvm.load {{.*}} -> vector<{{[0-9]+}}xf32>
// CHECK: [[LEFT:%.+]] = vector.broadcast
// CHECK-NEXT: vector.fma [[LEFT]], [[RIGHT]], [[A]]
// CHECK: [[LEFT:%.+]] = vector.broadcast
// CHECK-NEXT: vector.fma [[LEFT]], [[RIGHT]], [[B]]
// CHECK-NEXT: scf.yield
// CHECK: llvm.store [[SUMS]]#0,
// CHECK: llvm.store [[SUMS]]#1,
func.func @tile(%x: tensor<2x40xf32>, %y: tensor<40x16xf32>) -> tensor<2x16xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x40xf32>, tensor<40x16xf32>) -> tensor<2x16xf32>
  return %r : tensor<2x16xf32>
}

// -----

// Integers multiply and add.
// CHECK-LABEL: func.func @integers(
// CHECK: [[P:%.+]] = arith.muli {{.*}} : vector<{{[0-9]+}}xi32>
// CHECK-NEXT: arith.addi [[P]],
func.func @integers(%x: tensor<2x40xi32>, %y: tensor<40x16xi32>) -> tensor<2x16xi32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x40xi32>, tensor<40x16xi32>) -> tensor<2x16xi32>
  return %r : tensor<2x16xi32>
}

// -----

// The tile has no edges: only the copies around it see the odd columns.
// CHECK-LABEL: func.func @edges(
// CHECK: llvm.load {{.*}} -> vector<3xf32>
// CHECK: vector.fma {{.*}} : vector<8xf32>
// CHECK: llvm.store {{.*}} : vector<3xf32>,
func.func @edges(%x: tensor<2x40xf32>, %y: tensor<40x3xf32>) -> tensor<2x3xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x40xf32>, tensor<40x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----

// Ops that were fused into the operands run while they are packed.
// CHECK-LABEL: func.func @fused(
// CHECK: math.absf
// CHECK: llvm.store
// CHECK: arith.negf
// CHECK: llvm.store
// CHECK: iter_args
// CHECK-NOT: arith.negf
// CHECK-NOT: math.absf
func.func @fused(%x: tensor<2x40xf32>, %y: tensor<40x16xf32>) -> tensor<2x16xf32> {
  %a = ndarray.negative %x : tensor<2x40xf32>
  %b = ndarray.abs %y : tensor<40x16xf32>
  %r = ndarray.dot_general %a, %b batch [] by [] contract [1] by [0]
      : (tensor<2x40xf32>, tensor<40x16xf32>) -> tensor<2x16xf32>
  return %r : tensor<2x16xf32>
}

// -----

// A shallow product is one pass, which only writes the result.
// CHECK-LABEL: func.func @shallow(
// CHECK: scf.yield
// CHECK-NOT: arith.addf
func.func @shallow(%x: tensor<2x40xf32>, %y: tensor<40x16xf32>) -> tensor<2x16xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x40xf32>, tensor<40x16xf32>) -> tensor<2x16xf32>
  return %r : tensor<2x16xf32>
}

// -----

// A deep one takes several. The first sets the result, and the others add to it.
// CHECK-LABEL: func.func @deep(
// CHECK: vector.fma
// CHECK: [[TOTAL:%.+]] = arith.addf [[SUM:%[a-z0-9_]+]],
// CHECK: [[FIRST:%.+]] = arith.cmpi eq
// CHECK: [[R:%.+]] = arith.select [[FIRST]], [[SUM]], [[TOTAL]]
// CHECK: llvm.store [[R]],
func.func @deep(%x: tensor<2x2048xf32>, %y: tensor<2048x16xf32>) -> tensor<2x16xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x2048xf32>, tensor<2048x16xf32>) -> tensor<2x16xf32>
  return %r : tensor<2x16xf32>
}

// -----

// A small product is not worth a task.
// CHECK-LABEL: func.func @small(
// CHECK-NOT: scf.forall
// CHECK: vector.fma
func.func @small(%x: tensor<16x16xf32>, %y: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<16x16xf32>, tensor<16x16xf32>) -> tensor<16x16xf32>
  return %r : tensor<16x16xf32>
}

// -----

// Each task of a large one takes its own thread's workspace.
// CHECK-LABEL: func.func @large(
// CHECK-NOT: call @tnp_workspace
// CHECK: scf.forall
// CHECK: call @tnp_workspace()
func.func @large(%x: tensor<512x512xf32>, %y: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
  return %r : tensor<512x512xf32>
}

// -----

// Many small products share out their batch.
// CHECK-LABEL: func.func @batch(
// CHECK: scf.forall
// CHECK: vector.fma
func.func @batch(%x: tensor<4096x8x8xf32>) -> tensor<4096x8x8xf32> {
  %r = ndarray.dot_general %x, %x batch [0] by [0] contract [2] by [1]
      : (tensor<4096x8x8xf32>, tensor<4096x8x8xf32>) -> tensor<4096x8x8xf32>
  return %r : tensor<4096x8x8xf32>
}
