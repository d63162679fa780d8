// Loops whose carries change places.
// RUN: tnp-opt %s -ndarray-unroll-rotations | FileCheck %s

!all = tensor<64xf32>

// After two iterations each buffer is in its own place. The ninth iteration follows the loop.
// CHECK-LABEL: func.func @double_buffer(
// CHECK: %[[LOOP:.*]]:2 = ndarray.for 4(
// CHECK-NEXT: ^bb0(%[[A:.*]]: tensor<64xf32>, %[[B:.*]]: tensor<64xf32>,
// CHECK: %[[NEXT_B:.*]] = ndarray.scatter set %[[B]]
// CHECK: %[[NEXT_A:.*]] = ndarray.scatter set %[[A]]
// CHECK-NEXT: ndarray.yield %[[NEXT_A]], %[[NEXT_B]]
// CHECK: %[[LAST:.*]] = ndarray.scatter set %[[LOOP]]#1
// CHECK-NEXT: return %[[LAST]], %[[LOOP]]#0
func.func @double_buffer(%x: !all, %y: !all, %u: tensor<1xf32>) -> (!all, !all) {
  %r:2 = ndarray.for 9(%x, %y) : (!all, !all) -> (!all, !all) {
  ^bb0(%a: !all, %b: !all, %i: tensor<i64>):
    %n = ndarray.scatter set %b, %u[%i] axes [0] : (!all, tensor<1xf32>, tensor<i64>) -> !all
    ndarray.yield %n, %a : !all, !all
  }
  return %r#0, %r#1 : !all, !all
}

// A `while` may end halfway through a round. Its buffers keep their carries even then, and a
// further carry says whether the results are the other way round.
// CHECK-LABEL: func.func @double_buffer_in_while(
// CHECK: %[[LOOP:.*]]:4 = ndarray.while
// CHECK-NEXT: ^bb0(%[[GO:.*]]: tensor<i1>, %[[A:.*]]: tensor<64xf32>, %[[B:.*]]: tensor<64xf32>,
// CHECK: %[[NEXT_B:.*]] = ndarray.scatter set %[[B]]
// CHECK: ndarray.cond %[[GO]]
// CHECK: %[[NEXT_A:.*]] = ndarray.scatter set %[[A]]
// CHECK: ndarray.yield %[[GO]], %[[NEXT_A]], %[[NEXT_B]],
// CHECK: ndarray.yield %[[GO]], %[[A]], %[[NEXT_B]],
// CHECK: ndarray.compare eq %[[LOOP]]#3,
// CHECK: ndarray.select %{{.*}}, %[[LOOP]]#2, %[[LOOP]]#1
func.func @double_buffer_in_while(%p: tensor<i1>, %x: !all, %y: !all, %u: tensor<1xf32>, %i: tensor<i64>) -> !all {
  %r:3 = ndarray.while (%p, %x, %y) : (tensor<i1>, !all, !all) -> (tensor<i1>, !all, !all) {
  ^bb0(%go: tensor<i1>, %a: !all, %b: !all):
    %n = ndarray.scatter set %b, %u[%i] axes [0] : (!all, tensor<1xf32>, tensor<i64>) -> !all
    ndarray.yield %go, %n, %a : tensor<i1>, !all, !all
  }
  return %r#1 : !all
}
