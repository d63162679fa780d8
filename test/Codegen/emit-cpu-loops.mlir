// The loops of elementwise kernels.
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=buffers -tnp-emit-cpu-kernels \
// RUN:   | FileCheck %s -implicit-check-not=linalg. -implicit-check-not=tnp.kernel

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

// What is left over is one narrower vector.
// CHECK-LABEL: func.func @tail(
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK: llvm.store
// CHECK-NOT: scf.for
// CHECK: arith.negf %{{.+}} : vector<3xf32>
func.func @tail(%x: tensor<1027xf32>) -> tensor<1027xf32> {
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

// A broadcast keeps them apart. Its operand is loaded as a scalar.
// CHECK-LABEL: func.func @broadcast(
// CHECK: scf.for {{.*}} to %c5_i64
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK: [[Y:%.+]] = llvm.load {{.*}} -> f32
// CHECK: vector.broadcast [[Y]]
func.func @broadcast(%x: tensor<5x1024xf32>, %y: tensor<5xf32>) -> tensor<5x1024xf32> {
  %b = ndarray.broadcast %y axes [0] : tensor<5xf32> -> tensor<5x1024xf32>
  %r = ndarray.add %x, %b : tensor<5x1024xf32>
  return %r : tensor<5x1024xf32>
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

// A strided operand is loaded lane by lane.
// CHECK-LABEL: func.func @strided(
// CHECK: llvm.load {{.*}} -> f32
// CHECK: [[X:%.+]] = vector.from_elements
// CHECK-NEXT: math.sqrt [[X]]
func.func @strided(%x: tensor<2048xf32>) -> tensor<1024xf32> {
  %s = ndarray.slice %x starts [0] steps [2] : tensor<2048xf32> -> tensor<1024xf32>
  %r = ndarray.sqrt %s : tensor<1024xf32>
  return %r : tensor<1024xf32>
}

// -----

// The lanes go along the axis where most accesses are contiguous, here the result's first.
// CHECK-LABEL: func.func @vector_axis(
// CHECK: scf.for {{.*}} to %c3_i64
// CHECK: scf.for {{.*}} to %c1024_i64
// CHECK-COUNT-2: llvm.load {{.*}} -> vector<{{[0-9]+}}xf32>
// CHECK: vector.extract
// CHECK: llvm.store {{.*}} : f32,
func.func @vector_axis(%x: tensor<3x1024xf32>, %y: tensor<3x1024xf32>) -> tensor<1024x3xf32> {
  %s = ndarray.add %x, %y : tensor<3x1024xf32>
  %r = ndarray.transpose %s permutation [1, 0] : tensor<3x1024xf32> -> tensor<1024x3xf32>
  return %r : tensor<1024x3xf32>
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

// A pad gathers its lanes.
// CHECK-LABEL: func.func @pad(
// CHECK: llvm.load {{.*}} -> f32
// CHECK: [[X:%.+]] = vector.from_elements
// CHECK: arith.select %{{.+}}, [[X]],
func.func @pad(%x: tensor<512xf32>) -> tensor<1024xf32> {
  %r = ndarray.pad %x starts [0] steps [2] : tensor<512xf32> -> tensor<1024xf32>
  return %r : tensor<1024xf32>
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
