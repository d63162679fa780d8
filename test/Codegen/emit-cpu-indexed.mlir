// The loops of gathers, scatters and running combinations.
// RUN: tnp-opt %s -split-input-file -tnp-cpu='until=loops threads=4' -canonicalize | FileCheck %s

// A window is contiguous, so it is loaded as a vector.
// CHECK-LABEL: func.func @window(
// CHECK: [[START:%.+]] = arith.minsi
// CHECK-NEXT: [[AT:%.+]] = llvm.getelementptr %{{.+}}[[[START]]]
// CHECK-NEXT: llvm.load [[AT]] {{.*}} -> vector<8xf32>
func.func @window(%a: tensor<1024xf32>, %i: tensor<i64>) -> tensor<8xf32> {
  %r = ndarray.gather %a[%i] axes [0] : (tensor<1024xf32>, tensor<i64>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

// Windows that may overlap are added one after another.
// CHECK-LABEL: func.func @scatter(
// CHECK: scf.for {{.*}} to %c50_i64 step %c1_i64
// CHECK: arith.minsi
// CHECK: [[UPDATE:%.+]] = llvm.load {{.*}} -> vector<8xf32>
// CHECK: [[OLD:%.+]] = llvm.load {{.*}} -> vector<8xf32>
// CHECK-NEXT: [[SUM:%.+]] = arith.addf [[OLD]], [[UPDATE]]
// CHECK: llvm.store [[SUM]],
func.func @scatter(%a: tensor<9x8xf32>, %u: tensor<50x1x8xf32>, %i: tensor<50xi64>)
    -> tensor<9x8xf32> {
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<9x8xf32>, tensor<50x1x8xf32>, tensor<50xi64>) -> tensor<9x8xf32>
  return %r : tensor<9x8xf32>
}

// -----

// Long rows are shared out: each thread sees every start, and adds the rows in its own share.
// CHECK-LABEL: func.func @shared_scatter(
// CHECK: [[THREADS:%.+]] = call @tnp_thread_count()
// CHECK: arith.minsi [[THREADS]], %c4_i64
// CHECK: scf.forall
// CHECK: scf.for {{.*}} = %c0_i64 to %c2000_i64 step %c1_i64
// CHECK: [[START:%.+]] = arith.minsi
// CHECK: [[PLACE:%.+]] = arith.subi [[START]],
// CHECK-NEXT: [[OWN:%.+]] = arith.cmpi ult, [[PLACE]],
// CHECK-NEXT: scf.if [[OWN]]
// CHECK: arith.addf {{.*}} : vector<
func.func @shared_scatter(%a: tensor<100x256xf32>, %u: tensor<2000x1x256xf32>, %i: tensor<2000xi64>)
    -> tensor<100x256xf32> {
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<100x256xf32>, tensor<2000x1x256xf32>, tensor<2000xi64>) -> tensor<100x256xf32>
  return %r : tensor<100x256xf32>
}

// -----

// Windows of two rows can meet though their starts differ, so one thread adds them all.
// CHECK-LABEL: func.func @thick_scatter(
// CHECK-NOT: scf.forall
// CHECK: scf.for {{.*}} to %c2000_i64 step %c1_i64
// CHECK-NOT: scf.forall
func.func @thick_scatter(%a: tensor<100x256xf32>, %u: tensor<2000x2x256xf32>, %i: tensor<2000xi64>)
    -> tensor<100x256xf32> {
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<100x256xf32>, tensor<2000x2x256xf32>, tensor<2000xi64>) -> tensor<100x256xf32>
  return %r : tensor<100x256xf32>
}

// -----

// A running sum carries the result so far, as a vector across the other axis.
// CHECK-LABEL: func.func @cumulative(
// CHECK: [[FIRST:%.+]] = llvm.load {{.*}} -> vector<8xf32>
// CHECK: scf.for {{.*}} iter_args([[SOFAR:%.+]] = [[FIRST]])
// CHECK: [[SUM:%.+]] = arith.addf [[SOFAR]],
// CHECK: llvm.store [[SUM]],
// CHECK-NEXT: scf.yield [[SUM]]
func.func @cumulative(%a: tensor<50x8xf32>) -> tensor<50x8xf32> {
  %r = ndarray.cumulative sum %a axis 0 : tensor<50x8xf32>
  return %r : tensor<50x8xf32>
}
