// The loops of elementwise kernels.
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=buffers -tnp-schedule-kernels -tnp-emit-cpu-kernels \
// RUN:   | FileCheck %s -implicit-check-not=linalg. -implicit-check-not=kernel.dispatch

// A small kernel is one vector loop of loads, arithmetic and stores, with no tasks and no tail.
// CHECK-LABEL: func.func @loop(
// CHECK-NOT: scf.forall
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK: [[X:%.+]] = llvm.load {{.*}} -> vector<{{[0-9]+}}xf32>
// CHECK-NEXT: [[R:%.+]] = arith.negf [[X]]
// CHECK: llvm.store [[R]],
// CHECK-NOT: arith.negf
func.func @loop(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %r = ndarray.negative %x : tensor<1024xf32>
  return %r : tensor<1024xf32>
}

// -----

// What a short loop leaves over is one narrower vector.
// CHECK-LABEL: func.func @tail(
// CHECK: scf.for {{.*}} to %c64_i64
// CHECK: llvm.store
// CHECK-NOT: scf.for
// CHECK: arith.negf %{{.+}} : vector<3xf32>
func.func @tail(%x: tensor<67xf32>) -> tensor<67xf32> {
  %r = ndarray.negative %x : tensor<67xf32>
  return %r : tensor<67xf32>
}

// -----

// A long loop runs its one body again, on a last vector that overlaps the one before.
// CHECK-LABEL: func.func @overlapping_tail(
// CHECK: arith.select %{{.+}}, %c0_i64{{.*}}, %c1011_i64
// CHECK: arith.select %{{.+}}, %c1024_i64, %c1027_i64
// CHECK: scf.for {{.*}} step %c16_i64
// CHECK: arith.negf %{{.+}} : vector<16xf32>
// CHECK-NOT: arith.negf
func.func @overlapping_tail(%x: tensor<1027xf32>) -> tensor<1027xf32> {
  %r = ndarray.negative %x : tensor<1027xf32>
  return %r : tensor<1027xf32>
}

// -----

// A scalar needs neither loop nor vector.
// CHECK-LABEL: func.func @scalar(
// CHECK-NOT: scf.for
// CHECK: arith.negf %{{.+}} : f32
func.func @scalar(%x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.negative %x : tensor<f32>
  return %r : tensor<f32>
}

// -----

// Loops that run on through memory are merged.
// CHECK-LABEL: func.func @merged(
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK-NOT: scf.for
func.func @merged(%x: tensor<32x4x8xf32>) -> tensor<32x4x8xf32> {
  %r = ndarray.negative %x : tensor<32x4x8xf32>
  return %r : tensor<32x4x8xf32>
}

// -----

// A broadcast keeps them apart. Its operand is loaded as a scalar, once for each row.
// CHECK-LABEL: func.func @broadcast(
// CHECK: scf.for {{.*}} to %c5_i64
// CHECK: [[Y:%.+]] = llvm.load {{.*}} -> f32
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK: vector.broadcast [[Y]]
func.func @broadcast(%x: tensor<5x1024xf32>, %y: tensor<5xf32>) -> tensor<5x1024xf32> {
  %b = ndarray.broadcast %y axes [0] : tensor<5xf32> -> tensor<5x1024xf32>
  %r = ndarray.add %x, %b : tensor<5x1024xf32>
  return %r : tensor<5x1024xf32>
}

// -----

// Arithmetic that no loop changes is done before them.
// CHECK-LABEL: func.func @invariant(
// CHECK-NOT: scf.for
// CHECK: [[ROOT:%.+]] = math.sqrt %{{.+}} : f32
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK-NOT: math.sqrt
// CHECK: vector.broadcast [[ROOT]]
func.func @invariant(%x: tensor<1024xf32>, %y: tensor<f32>) -> tensor<1024xf32> {
  %root = ndarray.sqrt %y : tensor<f32>
  %b = ndarray.broadcast %root axes [] : tensor<f32> -> tensor<1024xf32>
  %r = ndarray.add %x, %b : tensor<1024xf32>
  return %r : tensor<1024xf32>
}

// -----

// Fused values stay in registers.
// CHECK-LABEL: func.func @fused(
// CHECK: [[N:%.+]] = arith.negf
// CHECK-NEXT: math.sqrt [[N]]
func.func @fused(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %n = ndarray.negative %x : tensor<1024xf32>
  %r = ndarray.sqrt %n : tensor<1024xf32>
  return %r : tensor<1024xf32>
}

// -----

// With two results, every load comes before every store.
// CHECK-LABEL: func.func @two_results(
// CHECK-NOT: llvm.store
// CHECK-COUNT-2: llvm.load
// CHECK-COUNT-2: llvm.store
// CHECK-NOT: llvm.load
func.func @two_results(%x: tensor<1024xf32>, %y: tensor<1024xf32>)
    -> (tensor<1024xf32>, tensor<1024xf32>) {
  %a = ndarray.sqrt %x : tensor<1024xf32>
  %r = ndarray.add %a, %y : tensor<1024xf32>
  return %a, %r : tensor<1024xf32>, tensor<1024xf32>
}

// -----

// A short stride is whole vectors and a shuffle. The last vector ends with the last lane's element.
// CHECK-LABEL: func.func @short_stride(
// CHECK: [[LOW:%.+]] = llvm.load [[AT:%[0-9]+]] {{.*}} -> vector<16xf32>
// CHECK: [[NEXT:%.+]] = llvm.getelementptr [[AT]][%c15_i64]
// CHECK-NEXT: [[HIGH:%.+]] = llvm.load [[NEXT]] {{.*}} -> vector<16xf32>
// CHECK-NEXT: [[X:%.+]] = vector.shuffle [[LOW]], [[HIGH]] [0, 2, {{.*}}, 14, 17, {{.*}}, 31]
// CHECK-NEXT: math.sqrt [[X]]
func.func @short_stride(%x: tensor<2048xf32>) -> tensor<1024xf32> {
  %s = ndarray.slice %x starts [0] steps [2] : tensor<2048xf32> -> tensor<1024xf32>
  %r = ndarray.sqrt %s : tensor<1024xf32>
  return %r : tensor<1024xf32>
}

// -----

// A long stride is loaded lane by lane.
// CHECK-LABEL: func.func @long_stride(
// CHECK: llvm.load {{.*}} -> f32
// CHECK: [[X:%.+]] = vector.from_elements
// CHECK-NEXT: math.sqrt [[X]]
func.func @long_stride(%x: tensor<16384xf32>) -> tensor<1024xf32> {
  %s = ndarray.slice %x starts [0] steps [16] : tensor<16384xf32> -> tensor<1024xf32>
  %r = ndarray.sqrt %s : tensor<1024xf32>
  return %r : tensor<1024xf32>
}

// -----

// A strided operand that every row reads is copied to a table once, and loaded from it as vectors.
// CHECK-LABEL: func.func @table(
// CHECK: call @tnp_workspace()
// CHECK: [[LANES:%.+]] = vector.from_elements
// CHECK: llvm.store [[LANES]],
// CHECK: scf.for {{.*}} to %c50_i64
// CHECK-NOT: vector.from_elements
// CHECK: arith.mulf {{.*}} : vector<
func.func @table(%x: tensor<50x9xf32>, %y: tensor<32x9xf32>) -> tensor<50x32xf32> {
  %a = ndarray.broadcast %x axes [0, 2] : tensor<50x9xf32> -> tensor<50x32x9xf32>
  %b = ndarray.broadcast %y axes [1, 2] : tensor<32x9xf32> -> tensor<50x32x9xf32>
  %m = ndarray.multiply %a, %b : tensor<50x32x9xf32>
  %r = ndarray.reduce max %m axes [2] : tensor<50x32x9xf32> -> tensor<50x32xf32>
  return %r : tensor<50x32xf32>
}

// -----

// A transposed operand is turned around in a table, a tile at a time, so its lanes are never apart.
// CHECK-LABEL: func.func @transposed(
// CHECK: call @tnp_workspace()
// CHECK-COUNT-8: llvm.load {{.*}} -> vector<4xf32>
// CHECK: vector.shuffle {{.*}} [0, 8, 1, 9, 4, 12, 5, 13]
// CHECK-COUNT-4: llvm.store {{.*}} : vector<8xf32>
// CHECK-NOT: vector.from_elements
// CHECK: [[X:%.+]] = llvm.load {{.*}} -> vector<16xf32>
// CHECK-NEXT: [[R:%.+]] = arith.negf [[X]]
// CHECK: llvm.store [[R]],
func.func @transposed(%x: tensor<128x128xf32>) -> tensor<128x128xf32> {
  %t = ndarray.transpose %x permutation [1, 0] : tensor<128x128xf32> -> tensor<128x128xf32>
  %r = ndarray.negative %t : tensor<128x128xf32>
  return %r : tensor<128x128xf32>
}

// -----

// A short last axis is unrolled. The lanes go along the first, and are interleaved for one store.
// CHECK-LABEL: func.func @interleaved(
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK-NOT: scf.for
// CHECK-COUNT-3: arith.addf {{.*}} : vector<16xf32>
// CHECK: [[R:%.+]] = vector.shuffle {{.*}} [0, 16, 32, 1, 17, 33,
// CHECK: llvm.store [[R]], {{.*}} : vector<48xf32>
// CHECK-NOT: llvm.store
func.func @interleaved(%x: tensor<3x1024xf32>, %y: tensor<3x1024xf32>) -> tensor<1024x3xf32> {
  %s = ndarray.add %x, %y : tensor<3x1024xf32>
  %r = ndarray.transpose %s permutation [1, 0] : tensor<3x1024xf32> -> tensor<1024x3xf32>
  return %r : tensor<1024x3xf32>
}

// -----

// The lanes go along the axis where most accesses are contiguous, here the result's first.
// CHECK-LABEL: func.func @vector_axis(
// CHECK: scf.for {{.*}} to %c9_i64
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK-COUNT-2: llvm.load {{.*}} -> vector<{{[0-9]+}}xf32>
// CHECK: vector.extract
// CHECK: llvm.store {{.*}} : f32,
func.func @vector_axis(%x: tensor<9x1024xf32>, %y: tensor<9x1024xf32>) -> tensor<1024x9xf32> {
  %s = ndarray.add %x, %y : tensor<9x1024xf32>
  %r = ndarray.transpose %s permutation [1, 0] : tensor<9x1024xf32> -> tensor<1024x9xf32>
  return %r : tensor<1024x9xf32>
}

// -----

// An index in the lanes is the counter plus each lane's number.
// CHECK-LABEL: func.func @iota(
// CHECK: scf.for [[I:%[a-z0-9_]+]] =
// CHECK: [[BASE:%.+]] = vector.broadcast [[I]]
// CHECK: [[LANES:%.+]] = arith.constant dense<[0, 1, 2, 3
// CHECK: arith.addi [[BASE]], [[LANES]]
func.func @iota() -> tensor<1024xi64> {
  %r = ndarray.iota : tensor<1024xi64>
  return %r : tensor<1024xi64>
}

// -----

// A pad with a step interleaves its lanes with zeros.
// CHECK-LABEL: func.func @pad(
// CHECK: [[X:%.+]] = llvm.load {{.*}} -> vector<16xf32>
// CHECK-NEXT: [[ZEROS:%.+]] = arith.constant dense<0.0
// CHECK-NEXT: [[R:%.+]] = vector.shuffle [[X]], [[ZEROS]] [0, 16, 1, 17,
// CHECK: llvm.store [[R]],
func.func @pad(%x: tensor<512xf32>) -> tensor<1024xf32> {
  %r = ndarray.pad %x starts [0] steps [2] : tensor<512xf32> -> tensor<1024xf32>
  return %r : tensor<1024xf32>
}

// -----

// The edges of a pad are split off, so that the loop between them has no branch.
// CHECK-LABEL: func.func @edges(
// CHECK-NOT: scf.if
// CHECK: llvm.store %cst{{.*}} : f32,
// CHECK: scf.for {{.*}} = %c1_i64{{.*}} to %c65_i64
// CHECK-NOT: {{scf.if|arith.select}}
// CHECK: arith.negf %{{.+}} : vector<16xf32>
// CHECK-NOT: {{scf.if|arith.select}}
// CHECK: llvm.store %cst{{.*}} : f32,
func.func @edges(%x: tensor<64xf32>) -> tensor<66xf32> {
  %n = ndarray.negative %x : tensor<64xf32>
  %r = ndarray.pad %n starts [1] steps [1] : tensor<64xf32> -> tensor<66xf32>
  return %r : tensor<66xf32>
}

// -----

// Whether a row is in the interior is asked once, and not in the loop along it.
// CHECK-LABEL: func.func @interior_rows(
// CHECK: scf.for {{.*}} to %c12_i64
// CHECK: [[INSIDE:%.+]] = arith.cmpi ult, %{{.+}}, %c10_i64
// CHECK-NEXT: scf.if [[INSIDE]]
// CHECK: scf.for {{.*}} to %c128_i64
// CHECK-NOT: scf.if
// CHECK: arith.negf %{{.+}} : vector<16xf32>
// CHECK-NOT: scf.if
// CHECK: } else {
func.func @interior_rows(%x: tensor<10x128xf32>) -> tensor<12x128xf32> {
  %n = ndarray.negative %x : tensor<10x128xf32>
  %r = ndarray.pad %n starts [1, 0] steps [1, 1] : tensor<10x128xf32> -> tensor<12x128xf32>
  return %r : tensor<12x128xf32>
}

// -----

// A large kernel is cut into tasks, whatever the number of threads.
// CHECK-LABEL: func.func @tasks(
// CHECK: scf.forall
// CHECK: [[END:%.+]] = arith.minsi %{{.+}}, %c4194304_i64
// CHECK: scf.for {{.*}} to [[END]]
// CHECK: arith.negf %{{.+}} : vector<{{[0-9]+}}xf32>
func.func @tasks(%x: tensor<4194304xf32>) -> tensor<4194304xf32> {
  %r = ndarray.negative %x : tensor<4194304xf32>
  return %r : tensor<4194304xf32>
}
