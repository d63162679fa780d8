// RUN: tnp-opt %s -tnp-block-counted-loops | FileCheck %s

// The first loop takes 16 iterations at a time, and the original one the rest.
// CHECK-LABEL: func.func @counted(
// CHECK: [[BLOCKS:%.+]]:4 = ndarray.while
// CHECK: ndarray.for 16
// CHECK: ndarray.multiply
// CHECK: ndarray.while([[BLOCKS]]#1, [[BLOCKS]]#2, [[BLOCKS]]#3)
func.func @counted(%go: tensor<i1>, %x: tensor<9000xf32>, %from: tensor<i64>, %to: tensor<i64>)
    -> tensor<9000xf32> {
  %one = ndarray.constant 1 : i64 -> tensor<i64>
  %r:3 = ndarray.while(%go, %x, %from) : (tensor<i1>, tensor<9000xf32>, tensor<i64>)
      -> (tensor<i1>, tensor<9000xf32>, tensor<i64>) {
  ^bb0(%c: tensor<i1>, %u: tensor<9000xf32>, %i: tensor<i64>):
    %v = ndarray.multiply %u, %u : tensor<9000xf32>
    %next = ndarray.add %i, %one : tensor<i64>
    %more = ndarray.compare lt %next, %to : tensor<i64>
    ndarray.yield %more, %v, %next : tensor<i1>, tensor<9000xf32>, tensor<i64>
  }
  return %r#1 : tensor<9000xf32>
}

// A step of unknown size does not say how many iterations are left.
// CHECK-LABEL: func.func @strides(
// CHECK-NOT: ndarray.for
func.func @strides(%go: tensor<i1>, %x: tensor<9000xf32>, %step: tensor<i64>, %to: tensor<i64>)
    -> tensor<9000xf32> {
  %r:3 = ndarray.while(%go, %x, %step) : (tensor<i1>, tensor<9000xf32>, tensor<i64>)
      -> (tensor<i1>, tensor<9000xf32>, tensor<i64>) {
  ^bb0(%c: tensor<i1>, %u: tensor<9000xf32>, %i: tensor<i64>):
    %v = ndarray.multiply %u, %u : tensor<9000xf32>
    %next = ndarray.add %i, %step : tensor<i64>
    %more = ndarray.compare lt %next, %to : tensor<i64>
    ndarray.yield %more, %v, %next : tensor<i1>, tensor<9000xf32>, tensor<i64>
  }
  return %r#1 : tensor<9000xf32>
}
