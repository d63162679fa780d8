// The lowering of the ops that index, order, branch or fail.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg | FileCheck %s

// A negative start counts from the end, and is clamped so that the window fits.
// CHECK-LABEL: func.func @gather(
// CHECK: [[WRAPPED:%.+]] = arith.addi %in, %c9_i64
// CHECK-NEXT: [[START:%.+]] = arith.select %{{.+}}, [[WRAPPED]], %in
// CHECK-NEXT: [[LOW:%.+]] = arith.maxsi [[START]], %c0_i64
// CHECK: arith.minsi [[LOW]], %c5_i64
// CHECK: tensor.extract %arg0[
func.func @gather(%a: tensor<9xf32>, %i: tensor<i64>) -> tensor<4xf32> {
  %r = ndarray.gather %a[%i] axes [0] : (tensor<9xf32>, tensor<i64>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A scatter's starts are clamped before it, and its update becomes a region.
// CHECK-LABEL: func.func @scatter(
// CHECK: [[START:%.+]] = linalg.generic
// CHECK: arith.minsi %{{.+}}, %c5_i64
// CHECK: ordered.scatter %arg0, %arg1[[[START]]] axes [0]
// CHECK: arith.addf
func.func @scatter(%a: tensor<9xf32>, %u: tensor<4xf32>, %i: tensor<i64>) -> tensor<9xf32> {
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<9xf32>, tensor<4xf32>, tensor<i64>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}

// A concat writes each operand into its window of the result.
// CHECK-LABEL: func.func @concat(
// CHECK-NEXT: [[EMPTY:%.+]] = tensor.empty() : tensor<6xf32>
// CHECK: [[FIRST:%.+]] = ordered.scatter unique [[EMPTY]], %arg0[
// CHECK: linalg.yield %c4_i64
// CHECK: ordered.scatter unique [[FIRST]], %arg1[
func.func @concat(%a: tensor<4xf32>, %b: tensor<2xf32>) -> tensor<6xf32> {
  %r = ndarray.concat %a, %b axis 0 : (tensor<4xf32>, tensor<2xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// A running combination starts from its identity, and a sort remembers the dtype.
// CHECK-LABEL: func.func @ordered(
// CHECK-NEXT: [[C:%.+]] = ordered.cumulative %arg0 axis 0
// CHECK: arith.cmpi ult
// CHECK: ordered.sort positions [[C]] as unsigned : tensor<4xi8>
func.func @ordered(%a: tensor<4xui8>) -> tensor<4xi64> {
  %c = ndarray.cumulative min %a axis 0 : tensor<4xui8>
  %r = ndarray.sort positions %c : tensor<4xui8> -> tensor<4xi64>
  return %r : tensor<4xi64>
}

// Control flow becomes scf, and a check a raise.
// CHECK-LABEL: func.func @control(
// CHECK-NEXT: scf.while
// CHECK: scf.if
// CHECK: scf.for {{.*}} to %c3_i64
// CHECK: arith.cmpi slt, [[INDEX:%.+]], %c0_i64
// CHECK: arith.cmpi sgt, [[INDEX]], %c1_i64
// CHECK-NEXT: [[OUTSIDE:%.+]] = arith.ori
// CHECK-NEXT: runtime.raise if [[OUTSIDE]] index_error "{} is out"([[INDEX]])
func.func @control(%p: tensor<i1>) {
  %r = ndarray.while (%p) : (tensor<i1>) -> tensor<i1> {
  ^bb0(%go: tensor<i1>):
    %again = ndarray.cond %go -> (tensor<i1>) {
      ndarray.for 3 () : () -> () {
      ^bb0(%i: tensor<i64>):
        ndarray.check %i from 0 to 1 index_error "{} is out" : tensor<i64>
        ndarray.yield
      }
      ndarray.yield %go : tensor<i1>
    } else {
      ndarray.yield %p : tensor<i1>
    }
    ndarray.yield %again : tensor<i1>
  }
  return
}
