// Where ops are moved before lowering.
// RUN: tnp-opt %s -tnp-arrange-ops | FileCheck %s

// A view is made again in the region that uses it, but arithmetic stays outside.
// CHECK-LABEL: func.func @sinks(
// CHECK-NEXT: [[E:%.+]] = ndarray.exp
// CHECK: ^bb0(
// CHECK-NEXT: [[ALL:%.+]] = ndarray.broadcast [[E]]
// CHECK-NEXT: ndarray.add %arg2, [[ALL]]
func.func @sinks(%x: tensor<f32>, %v: tensor<4xf32>) -> tensor<4xf32> {
  %e = ndarray.exp %x : tensor<f32>
  %all = ndarray.broadcast %e axes [] : tensor<f32> -> tensor<4xf32>
  %r = ndarray.for 3 (%v) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%c: tensor<4xf32>, %i: tensor<i64>):
    %n = ndarray.add %c, %all : tensor<4xf32>
    ndarray.yield %n : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// A read of the old array moves above the update, with what it needs.
// CHECK-LABEL: func.func @hoists(
// CHECK-NEXT: ndarray.negative
// CHECK-NEXT: ndarray.gather
// CHECK-NEXT: ndarray.scatter
func.func @hoists(%a: tensor<4xf32>, %u: tensor<1xf32>, %i: tensor<i64>) {
  %r = ndarray.scatter set %a, %u[%i] axes [0]
      : (tensor<4xf32>, tensor<1xf32>, tensor<i64>) -> tensor<4xf32>
  %j = ndarray.negative %i : tensor<i64>
  %old = ndarray.gather %a[%j] axes [0] : (tensor<4xf32>, tensor<i64>) -> tensor<1xf32>
  return
}
