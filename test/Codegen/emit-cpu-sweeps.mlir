// The tasks of sweeps.
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=buffers -tnp-schedule-kernels -tnp-emit-cpu-kernels \
// RUN:   | FileCheck %s -implicit-check-not=kernel. \
// RUN:     -implicit-check-not=scf.forall

// One task runs each stage on the same rows. What passes between them is in the thread's workspace,
// and takes nothing of the arena.
// CHECK-LABEL: func.func @rows(
// CHECK-SAME: memref<0xi8> {tnp.arena}
// CHECK: private @sweep0(
// CHECK: scf.forall
// CHECK: call @tnp_workspace()
// CHECK: call @sweep0_stage0([[X:%.+]], [[SUMS:%.+]], [[BEGIN:%.+]], [[END:%[0-9]+]])
// CHECK-NEXT: call @sweep0_stage1([[SUMS]], [[X]], %{{.+}}, [[BEGIN]], [[END]])
func.func @rows(%x: tensor<1024x256xf32>) -> tensor<1024x256xf32> {
  %s = ndarray.reduce sum %x axes [1] : tensor<1024x256xf32> -> tensor<1024xf32>
  %b = ndarray.broadcast %s axes [0] : tensor<1024xf32> -> tensor<1024x256xf32>
  %r = ndarray.subtract %x, %b : tensor<1024x256xf32>
  return %r : tensor<1024x256xf32>
}

// -----

// Each task of a reduction over the rows writes its own row of the partial results.
// CHECK-LABEL: func.func @columns(
// CHECK: private @sweep0(
// CHECK: scf.forall
// CHECK-NEXT: [[TASK:%.+]] = arith.index_cast
// CHECK: [[OFFSET:%.+]] = arith.muli [[TASK]], %c256_i64
// CHECK-NEXT: [[PART:%.+]] = llvm.getelementptr %{{.+}}[[[OFFSET]]]
// CHECK-NEXT: call @sweep0_stage0(%{{.+}}, [[PART]],
func.func @columns(%x: tensor<1024x256xf32>) -> tensor<256xf32> {
  %r = ndarray.reduce max %x axes [0] : tensor<1024x256xf32> -> tensor<256xf32>
  return %r : tensor<256xf32>
}

// -----

// The threads meet twice for all iterations of a stencil: after the tiles, and after the triangles between.
// CHECK-LABEL: func.func @stencil(
// CHECK: private @sweep0(
// CHECK: scf.for {{.*}} to %c2_i64
// CHECK-NEXT: scf.forall
// CHECK: scf.for
// CHECK: call @sweep0_stage0(
func.func @stencil(%x: tensor<65536xf32>) -> tensor<65536xf32> {
  %r = ndarray.for 20 (%x) : (tensor<65536xf32>) -> tensor<65536xf32> {
  ^bb0(%u: tensor<65536xf32>, %i: tensor<i64>):
    %left = ndarray.slice %u starts [0] steps [1] : tensor<65536xf32> -> tensor<65534xf32>
    %right = ndarray.slice %u starts [2] steps [1] : tensor<65536xf32> -> tensor<65534xf32>
    %sum = ndarray.add %left, %right : tensor<65534xf32>
    %next = ndarray.pad %sum starts [1] steps [1] : tensor<65534xf32> -> tensor<65536xf32>
    ndarray.yield %next : tensor<65536xf32>
  }
  return %r : tensor<65536xf32>
}
