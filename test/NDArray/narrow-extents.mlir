// Reads and updates go to the array itself where extents are known only at run time too.
// RUN: tnp-opt %s -ndarray-narrow-updates -ndarray-narrow-reads -ndarray-simplify | FileCheck %s

// The estimate is small, but a later call may not be.
#n = #ndarray.symbol<open 0 estimate 4>
#j = #ndarray.symbol<computed 1 from 0 to #n>
!i = tensor<i64>
!all = tensor<?x?xf32, #ndarray.extents<#n, #n>>
!window = tensor<1x?xf32, #ndarray.extents<1, #n>>
!row = tensor<?xf32, #ndarray.extents<#n>>
!head = tensor<?xf32, #ndarray.extents<#j>>
!tail = tensor<?xf32, #ndarray.extents<#n - #j>>

// a[i][k]
// CHECK-LABEL: func.func @element(
// CHECK-NEXT: ndarray.gather unique %arg0[%arg1, %arg2] axes [0, 1]
// CHECK-NEXT: ndarray.reshape
// CHECK-NEXT: return
func.func @element(%a: !all, %i: !i, %k: !i) -> tensor<1xf32> {
  %w = ndarray.gather %a[%i] axes [0] : (!all, !i) -> !window
  %row = ndarray.reshape %w : !window -> !row
  %r = ndarray.gather %row[%k] axes [0] : (!row, !i) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// a[i][j:] *= -1
// CHECK-LABEL: func.func @part_of_row(
// CHECK-NEXT: %[[R:.*]] = ndarray.with_extents
// CHECK-NEXT: %[[J:.*]] = ndarray.extent #s1
// CHECK-NEXT: ndarray.gather unique %arg0[%arg1, %[[J]]] axes [0, 1]
// CHECK-SAME: -> tensor<1x?xf32, #ndarray.extents<1, #n0 - #s1>>
// CHECK-NEXT: ndarray.reshape
// CHECK-NEXT: ndarray.negative
// CHECK-NEXT: ndarray.reshape
// CHECK-NEXT: %[[NEW:.*]] = ndarray.scatter set unique %arg0, %{{.*}}[%arg1, %[[J]]] axes [0, 1]
// CHECK-NEXT: ndarray.yield %[[NEW]]
// CHECK: return %[[R]]
func.func @part_of_row(%a: !all, %i: !i, %j: !i) -> !all {
  %w = ndarray.gather %a[%i] axes [0] : (!all, !i) -> !window
  %row = ndarray.reshape %w : !window -> !row
  %new = ndarray.with_extents [#j] (%j) -> (!row) {
    %old = ndarray.slice %row starts [#j] steps [1] : !row -> !tail
    %u = ndarray.negative %old : !tail
    %start = ndarray.extent #j
    %s = ndarray.scatter set %row, %u[%start] axes [0] : (!row, !tail, !i) -> !row
    ndarray.yield %s : !row
  }
  %back = ndarray.reshape %new : !row -> !window
  %r = ndarray.scatter set %a, %back[%i] axes [0] : (!all, !window, !i) -> !all
  return %r : !all
}

// An earlier write would force a copy of the array for the read that follows.
// CHECK-LABEL: func.func @read_between(
// CHECK: ndarray.yield
// CHECK: ndarray.reduce
// CHECK-NEXT: ndarray.scatter set %arg0
func.func @read_between(%a: !all, %i: !i, %j: !i) -> (!all, tensor<f32>) {
  %w = ndarray.gather %a[%i] axes [0] : (!all, !i) -> !window
  %row = ndarray.reshape %w : !window -> !row
  %new = ndarray.with_extents [#j] (%j) -> (!row) {
    %u = ndarray.constant 0.0 : f32 -> !head
    %s = ndarray.scatter set %row, %u[] axes [] : (!row, !head) -> !row
    ndarray.yield %s : !row
  }
  %back = ndarray.reshape %new : !row -> !window
  %sum = ndarray.reduce sum %a axes [0, 1] : !all -> tensor<f32>
  %r = ndarray.scatter set %a, %back[%i] axes [0] : (!all, !window, !i) -> !all
  return %r, %sum : !all, tensor<f32>
}

// x[j:][k] = u
// CHECK-LABEL: func.func @element_of_slice(
// CHECK-NOT: ndarray.slice
// CHECK: %[[NEW:.*]] = ndarray.scatter set unique %arg0, %arg1[
// CHECK-NEXT: ndarray.yield %[[NEW]]
func.func @element_of_slice(%x: !row, %u: tensor<1xf32>, %j: !i, %k: !i) -> !row {
  %r = ndarray.with_extents [#j] (%j) -> (!row) {
    %tail = ndarray.slice %x starts [#j] steps [1] : !row -> !tail
    %new = ndarray.scatter set unique %tail, %u[%k] axes [0] : (!tail, tensor<1xf32>, !i) -> !tail
    %start = ndarray.extent #j
    %s = ndarray.scatter set unique %x, %new[%start] axes [0] : (!row, !tail, !i) -> !row
    ndarray.yield %s : !row
  }
  return %r : !row
}

// A computed extent may be valid only after a check, so its read does not move above the update.
// CHECK-LABEL: func.func @behind_check(
// CHECK: ndarray.scatter
// CHECK-NEXT: ndarray.check
// CHECK-NEXT: ndarray.slice
func.func @behind_check(%a: !all, %u: !window, %i: !i, %j: !i) -> (!all, tensor<f32>) {
  %r:2 = ndarray.with_extents [#j] (%j) -> (!all, tensor<f32>) {
    %w = ndarray.gather %a[%i] axes [0] : (!all, !i) -> !window
    %row = ndarray.reshape %w : !window -> !row
    %new = ndarray.scatter sum %a, %u[%i] axes [0] : (!all, !window, !i) -> !all
    ndarray.check %j from 0 to #n value_error "too long" : !i
    %head = ndarray.slice %row starts [0] steps [1] : !row -> !head
    %sum = ndarray.reduce sum %head axes [0] : !head -> tensor<f32>
    ndarray.yield %new, %sum : !all, tensor<f32>
  }
  return %r#0, %r#1 : !all, tensor<f32>
}
