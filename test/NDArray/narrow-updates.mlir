// Updates of a few elements, which are spelled with whole arrays.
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

// CHECK-LABEL: func.func @put_back_unchanged(
// CHECK-NEXT: return %arg0
func.func @put_back_unchanged(%a: !all, %k: tensor<i64>) -> !all {
  %w = ndarray.gather %a[%k] axes [0] : (!all, tensor<i64>) -> !row
  %r = ndarray.scatter set %a, %w[%k] axes [0] : (!all, !row, tensor<i64>) -> !all
  return %r : !all
}

// CHECK-LABEL: func.func @set_twice(
// CHECK-NEXT: %[[R:.*]] = ndarray.scatter set %arg0, %arg2[%arg3]
// CHECK-NEXT: return %[[R]]
func.func @set_twice(%a: !all, %u: !row, %v: !row, %k: tensor<i64>) -> !all {
  %first = ndarray.scatter set %a, %u[%k] axes [0] : (!all, !row, tensor<i64>) -> !all
  %r = ndarray.scatter set %first, %v[%k] axes [0] : (!all, !row, tensor<i64>) -> !all
  return %r : !all
}

// A range of the flat array may span two rows, so each element gets its own start.
// CHECK-LABEL: func.func @across_rows(
// CHECK: %[[R:.*]] = ndarray.scatter set unique %arg0, {{.*}} axes [0, 1] : (tensor<2x64xf32>, tensor<4x1x1xf32>,
// CHECK-NEXT: return %[[R]]
func.func @across_rows(%a: !all, %u: tensor<4xf32>, %i: tensor<i64>) -> !all {
  %flat = ndarray.reshape %a : !all -> tensor<128xf32>
  %new = ndarray.scatter set %flat, %u[%i] axes [0]
      : (tensor<128xf32>, tensor<4xf32>, tensor<i64>) -> tensor<128xf32>
  %r = ndarray.reshape %new : tensor<128xf32> -> !all
  return %r : !all
}

// The first is put back where it came from. The second goes one element further.
// CHECK-LABEL: func.func @strided(
// CHECK-DAG: %[[SAME:.*]] = ndarray.scatter set %arg0, {{.*}} : (tensor<128xf32>, tensor<1xf32>, tensor<i64>)
// CHECK-DAG: %[[MOVED:.*]] = ndarray.scatter set unique %arg0, {{.*}}tensor<64x1xf32>
// CHECK: return %[[SAME]], %[[MOVED]]
func.func @strided(%a: tensor<128xf32>, %u: tensor<1xf32>, %i: tensor<i64>)
    -> (tensor<128xf32>, tensor<128xf32>) {
  %one = ndarray.constant 1 : i64 -> tensor<64xi64>
  %two = ndarray.constant 2 : i64 -> tensor<64xi64>
  %count = ndarray.iota : tensor<64xi64>
  %even = ndarray.multiply %count, %two : tensor<64xi64>
  %odd = ndarray.add %even, %one : tensor<64xi64>
  %part = ndarray.slice %a starts [0] steps [2] : tensor<128xf32> -> tensor<64xf32>
  %new = ndarray.scatter set %part, %u[%i] axes [0]
      : (tensor<64xf32>, tensor<1xf32>, tensor<i64>) -> tensor<64xf32>
  %windows = ndarray.reshape %new : tensor<64xf32> -> tensor<64x1xf32>
  %same = ndarray.scatter set unique %a, %windows[%even] axes [0]
      : (tensor<128xf32>, tensor<64x1xf32>, tensor<64xi64>) -> tensor<128xf32>
  %other = ndarray.scatter prod %part, %u[%i] axes [0]
      : (tensor<64xf32>, tensor<1xf32>, tensor<i64>) -> tensor<64xf32>
  %others = ndarray.reshape %other : tensor<64xf32> -> tensor<64x1xf32>
  %moved = ndarray.scatter set unique %a, %others[%odd] axes [0]
      : (tensor<128xf32>, tensor<64x1xf32>, tensor<64xi64>) -> tensor<128xf32>
  return %same, %moved : tensor<128xf32>, tensor<128xf32>
}

// `a[8:][8:][i] = u`, whose two slices have been folded.
// CHECK-LABEL: func.func @slice_of_slice(
// CHECK: %[[R:.*]] = ndarray.scatter set %arg0, {{.*}} : (tensor<128xf32>, tensor<1xf32>, tensor<i64>)
// CHECK-NEXT: return %[[R]]
func.func @slice_of_slice(%a: tensor<128xf32>, %u: tensor<1xf32>, %i: tensor<i64>) -> tensor<128xf32> {
  %eight = ndarray.constant 8 : i64 -> tensor<i64>
  %outer = ndarray.slice %a starts [8] steps [1] : tensor<128xf32> -> tensor<120xf32>
  %inner = ndarray.slice %a starts [16] steps [1] : tensor<128xf32> -> tensor<112xf32>
  %new = ndarray.scatter set %inner, %u[%i] axes [0]
      : (tensor<112xf32>, tensor<1xf32>, tensor<i64>) -> tensor<112xf32>
  %back = ndarray.scatter set %outer, %new[%eight] axes [0]
      : (tensor<120xf32>, tensor<112xf32>, tensor<i64>) -> tensor<120xf32>
  %r = ndarray.scatter set %a, %back[%eight] axes [0]
      : (tensor<128xf32>, tensor<120xf32>, tensor<i64>) -> tensor<128xf32>
  return %r : tensor<128xf32>
}
