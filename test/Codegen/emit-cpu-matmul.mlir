// The packed, register-tiled matrix product.
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=buffers -tnp-schedule-kernels=threads=4 -tnp-emit-cpu-kernels \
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
// CHECK: llvm.load {{.*}} -> vector<7xf32>
// CHECK: vector.fma {{.*}} : vector<8xf32>
// CHECK: llvm.store {{.*}} : vector<7xf32>,
func.func @edges(%x: tensor<2x40xf32>, %y: tensor<40x7xf32>) -> tensor<2x7xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x40xf32>, tensor<40x7xf32>) -> tensor<2x7xf32>
  return %r : tensor<2x7xf32>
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
// CHECK: [[FIRST:%.+]] = arith.cmpi ult, %arg{{[0-9]+}}, %c1_i64
// CHECK-NEXT: [[R:%.+]] = scf.if [[FIRST]]
// CHECK-NEXT: scf.yield [[SUM:%[0-9]+]]
// CHECK: [[OLD:%.+]] = llvm.load
// CHECK-NEXT: [[TOTAL:%.+]] = arith.addf [[SUM]], [[OLD]]
// CHECK-NEXT: scf.yield [[TOTAL]]
// CHECK: llvm.store [[R]],
func.func @deep(%x: tensor<2x1536xf32>, %y: tensor<1536x16xf32>) -> tensor<2x16xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x1536xf32>, tensor<1536x16xf32>) -> tensor<2x16xf32>
  return %r : tensor<2x16xf32>
}

// -----

// Ops that were fused into the result run while it is unpacked.
// CHECK-LABEL: func.func @epilogue(
// CHECK-NOT: math.absf
// CHECK: vector.fma
// CHECK: scf.yield
// CHECK: [[SUM:%.+]] = llvm.load
// CHECK-NEXT: [[R:%.+]] = math.absf [[SUM]]
// CHECK: llvm.store [[R]],
func.func @epilogue(%x: tensor<2x40xf32>, %y: tensor<40x16xf32>) -> tensor<2x16xf32> {
  %p = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x40xf32>, tensor<40x16xf32>) -> tensor<2x16xf32>
  %r = ndarray.abs %p : tensor<2x16xf32>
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

// A large one asks how many threads there are. Each task takes its own thread's workspace.
// CHECK-LABEL: func.func @large(
// CHECK: call @tnp_thread_count()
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
func.func @batch(%x: tensor<4096x16x16xf32>) -> tensor<4096x16x16xf32> {
  %r = ndarray.dot_general %x, %x batch [0] by [0] contract [2] by [1]
      : (tensor<4096x16x16xf32>, tensor<4096x16x16xf32>) -> tensor<4096x16x16xf32>
  return %r : tensor<4096x16x16xf32>
}

// -----

// Matrices that do not fit into the cache are fetched ahead: the right one while it is packed, and
// the rows of the others before each tile.
// CHECK-LABEL: func.func @far(
// CHECK: llvm.intr.prefetch
// CHECK: llvm.store {{.*}} : vector<
// CHECK: llvm.intr.prefetch
// CHECK: vector.fma
func.func @far(%x: tensor<512x512xf32>, %y: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
  return %r : tensor<512x512xf32>
}

// -----

// Those that fit are not.
// CHECK-LABEL: func.func @near(
// CHECK-NOT: llvm.intr.prefetch
// CHECK: vector.fma
// CHECK-NOT: llvm.intr.prefetch
func.func @near(%x: tensor<64x64xf32>, %y: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}
