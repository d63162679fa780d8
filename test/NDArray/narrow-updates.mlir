// Updates of a few elements in a loop, which are spelled with whole arrays.
// RUN: tnp-opt %s -ndarray-narrow-updates -ndarray-simplify-control | FileCheck %s

!all = tensor<2x64xf32>
!row = tensor<1x64xf32>
!one = tensor<1x1xf32>

// CHECK-LABEL: func.func @put_back(
// CHECK: ^bb0(%[[C:.*]]: tensor<2x64xf32>, %[[I:.*]]: tensor<i64>)
// CHECK-NOT: ndarray.gather
// CHECK: %[[NEXT:.*]] = ndarray.scatter sum unique %[[C]], %{{.*}}[%arg2, %[[I]]] axes [0, 1]
// CHECK-NEXT: ndarray.yield %[[NEXT]]
func.func @put_back(%a: !all, %u: !one, %k: tensor<i64>) -> !all {
  %r = ndarray.for 9(%a) : (!all) -> !all {
  ^bb0(%c: !all, %i: tensor<i64>):
    %w = ndarray.gather %c[%k] axes [0] : (!all, tensor<i64>) -> !row
    %v = ndarray.scatter sum %w, %u[%i] axes [1] : (!row, !one, tensor<i64>) -> !row
    %n = ndarray.scatter set %c, %v[%k] axes [0] : (!all, !row, tensor<i64>) -> !all
    ndarray.yield %n : !all
  }
  return %r : !all
}

// CHECK-LABEL: func.func @put_elsewhere(
// CHECK: ndarray.gather
// CHECK-NEXT: ndarray.scatter sum
// CHECK-NEXT: ndarray.scatter set
func.func @put_elsewhere(%a: !all, %u: !one, %k: tensor<i64>) -> !all {
  %r = ndarray.for 9(%a) : (!all) -> !all {
  ^bb0(%c: !all, %i: tensor<i64>):
    %w = ndarray.gather %c[%k] axes [0] : (!all, tensor<i64>) -> !row
    %v = ndarray.scatter sum %w, %u[%i] axes [1] : (!row, !one, tensor<i64>) -> !row
    %n = ndarray.scatter set %c, %v[%i] axes [0] : (!all, !row, tensor<i64>) -> !all
    ndarray.yield %n : !all
  }
  return %r : !all
}

// CHECK-LABEL: func.func @accept(
// CHECK: %[[NEW:.*]] = ndarray.scatter prod
// CHECK-NOT: ndarray.cond
// CHECK: ndarray.select {{.*}} : tensor<1x1xf32>
// CHECK: %[[NEXT:.*]] = ndarray.scatter set %[[NEW]]
// CHECK-NEXT: ndarray.yield %[[NEXT]]
func.func @accept(%a: !all, %u: !one, %p: tensor<i1>) -> !all {
  %r = ndarray.for 9(%a) : (!all) -> !all {
  ^bb0(%c: !all, %i: tensor<i64>):
    %v = ndarray.scatter prod %c, %u[%i] axes [1] : (!all, !one, tensor<i64>) -> !all
    %n = ndarray.cond %p -> (!all) {
      ndarray.yield %v : !all
    } else {
      ndarray.yield %c : !all
    }
    ndarray.yield %n : !all
  }
  return %r : !all
}
