// The loops of reductions.
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=buffers -tnp-schedule-kernels -tnp-emit-cpu-kernels \
// RUN:   | FileCheck %s

// A short sum keeps a vector of sums, and combines its lanes once, after the loop.
// CHECK-LABEL: func.func @short_sum(
// CHECK: [[SUMS:%.+]] = scf.for {{.*}} -> (vector<{{[0-9]+}}xf32>)
// CHECK: arith.addf
// CHECK-NOT: arith.subf
// CHECK: vector.shuffle [[SUMS]], [[SUMS]]
// CHECK-COUNT-2: vector.extract
// CHECK-NEXT: [[R:%.+]] = arith.addf {{.*}} : f32
// CHECK-NEXT: llvm.store [[R]],
func.func @short_sum(%x: tensor<256xf32>) -> tensor<f32> {
  %r = ndarray.reduce sum %x axes [0] : tensor<256xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// Leftover terms are reduced apart, and added in.
// CHECK-LABEL: func.func @tail(
// CHECK: scf.for {{.*}} to %c256_i64
// CHECK: [[MOST:%.+]] = arith.addf {{.*}} : f32
// CHECK: llvm.load {{.*}} -> vector<3xf32>
// CHECK: [[R:%.+]] = arith.addf %{{.+}}, [[MOST]] : f32
// CHECK-NEXT: llvm.store [[R]],
func.func @tail(%x: tensor<259xf32>) -> tensor<f32> {
  %r = ndarray.reduce sum %x axes [0] : tensor<259xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// A long sum adds up runs with compensation, which it drops if that is NaN.
// CHECK-LABEL: func.func @compensated(
// CHECK: [[STATE:%.+]]:2 = scf.for {{.*}} iter_args([[BEFORE:%[a-z0-9_]+]] =
// CHECK: [[PART:%.+]] = scf.for
// CHECK: [[AFTER:%.+]] = arith.addf [[PART]], [[BEFORE]]
// CHECK: arith.subf [[AFTER]], [[BEFORE]]
// CHECK: [[CORRECTED:%.+]] = arith.addf [[STATE]]#0, [[STATE]]#1
// CHECK: [[NAN:%.+]] = arith.cmpf uno, [[STATE]]#1, [[STATE]]#1
// CHECK: arith.select [[NAN]], [[STATE]]#0, [[CORRECTED]]
func.func @compensated(%x: tensor<16384xf32>) -> tensor<f32> {
  %r = ndarray.reduce sum %x axes [0] : tensor<16384xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// Integers need none.
// CHECK-LABEL: func.func @integers(
// CHECK: scf.for {{.*}} -> (vector<{{[0-9]+}}xi32>)
// CHECK-NOT: scf.for
func.func @integers(%x: tensor<16384xi32>) -> tensor<i32> {
  %r = ndarray.reduce sum %x axes [0] : tensor<16384xi32> -> tensor<i32>
  return %r : tensor<i32>
}

// -----

// Nor does a maximum.
// CHECK-LABEL: func.func @maximum(
// CHECK: scf.for {{.*}} -> (vector<{{[0-9]+}}xf32>)
// CHECK-NOT: arith.subf
func.func @maximum(%x: tensor<16384xf32>) -> tensor<f32> {
  %r = ndarray.reduce max %x axes [0] : tensor<16384xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// A very long one is cut into chunks, whose results are combined in order after the tasks.
// CHECK-LABEL: func.func @chunks(
// CHECK: [[PARTS:%.+]] = llvm.alloca
// CHECK: scf.forall (%{{.+}}) in ([[#CHUNKS:]])
// CHECK: [[SLOT:%.+]] = llvm.getelementptr [[PARTS]][
// CHECK-NEXT: llvm.store %{{.+}}, [[SLOT]]
// CHECK: [[R:%.+]] = scf.for {{.*}} to %c[[#CHUNKS]]_i64{{.*}} -> (i32)
// CHECK-NEXT: llvm.getelementptr [[PARTS]][
// CHECK: llvm.store [[R]],
func.func @chunks(%x: tensor<4194304xi32>) -> tensor<i32> {
  %r = ndarray.reduce sum %x axes [0] : tensor<4194304xi32> -> tensor<i32>
  return %r : tensor<i32>
}

// -----

// Sums of columns put the result in the lanes, and never combine lanes.
// CHECK-LABEL: func.func @columns(
// CHECK: scf.for {{.*}} to %c256_i64
// CHECK: [[R:%.+]] = scf.for {{.*}} to %c16_i64{{.*}} -> (vector<{{[0-9]+}}xf32>)
// CHECK-NOT: vector.shuffle
// CHECK: llvm.store [[R]],
func.func @columns(%x: tensor<16x256xf32>) -> tensor<256xf32> {
  %r = ndarray.reduce sum %x axes [0] : tensor<16x256xf32> -> tensor<256xf32>
  return %r : tensor<256xf32>
}

// -----

// Sums of long rows put the terms in the lanes.
// CHECK-LABEL: func.func @rows(
// CHECK: scf.for {{.*}} to %c16_i64
// CHECK: scf.for {{.*}} to %c256_i64{{.*}} -> (vector<{{[0-9]+}}xf32>)
// CHECK: vector.shuffle
// CHECK: llvm.store {{.*}} : f32,
func.func @rows(%x: tensor<16x256xf32>) -> tensor<16xf32> {
  %r = ndarray.reduce sum %x axes [1] : tensor<16x256xf32> -> tensor<16xf32>
  return %r : tensor<16xf32>
}

// -----

// Sums of very short rows put the result there, and are unrolled.
// CHECK-LABEL: func.func @short_rows(
// CHECK: scf.for {{.*}} to %c256_i64
// CHECK-NOT: scf.for
// CHECK: llvm.store {{.*}} : vector<{{[0-9]+}}xf32>
func.func @short_rows(%x: tensor<256x2xf32>) -> tensor<256xf32> {
  %r = ndarray.reduce sum %x axes [1] : tensor<256x2xf32> -> tensor<256xf32>
  return %r : tensor<256xf32>
}

// -----

// Contiguous reduced axes are merged.
// CHECK-LABEL: func.func @merged(
// CHECK: scf.for {{.*}} to %c256_i64
// CHECK-NOT: scf.for
func.func @merged(%x: tensor<16x16xi32>) -> tensor<i32> {
  %r = ndarray.reduce sum %x axes [0, 1] : tensor<16x16xi32> -> tensor<i32>
  return %r : tensor<i32>
}

// -----

// arg_reduce carries elements and positions side by side.
// CHECK-LABEL: func.func @arg_reduce(
// CHECK: scf.for {{.*}} -> (vector<{{[0-9]+}}xf32>, vector<{{[0-9]+}}xi64>)
// CHECK: llvm.store {{.*}} : i64,
func.func @arg_reduce(%x: tensor<256xf32>) -> tensor<i64> {
  %r = ndarray.arg_reduce max %x axis 0 : tensor<256xf32> -> tensor<i64>
  return %r : tensor<i64>
}

// -----

// A sum of products multiplies and adds in one step.
// CHECK-LABEL: func.func @products(
// CHECK: scf.for {{.*}} iter_args([[SOFAR:%[a-z0-9_]+]] =
// CHECK-NOT: arith.mulf
// CHECK: [[SUM:%.+]] = llvm.intr.fmuladd(%{{.+}}, %{{.+}}, [[SOFAR]])
// CHECK-NEXT: scf.yield [[SUM]]
func.func @products(%x: tensor<256xf32>, %y: tensor<256xf32>) -> tensor<f32> {
  %m = ndarray.multiply %x, %y : tensor<256xf32>
  %r = ndarray.reduce sum %m axes [0] : tensor<256xf32> -> tensor<f32>
  return %r : tensor<f32>
}
