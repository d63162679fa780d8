// Folding and merging where extents are known only at run time.
// RUN: tnp-opt %s -ndarray-simplify -loop-invariant-code-motion | FileCheck %s

#n = #ndarray.symbol<open 0 estimate 8>
#j = #ndarray.symbol<computed 1 from 0 to #n>
!i = tensor<i64>
!f = tensor<f32>
!all = tensor<?xf32, #ndarray.extents<#n>>
!head = tensor<?xf32, #ndarray.extents<#j>>
!tail = tensor<?xf32, #ndarray.extents<#n - #j>>

// CHECK-LABEL: func.func @number(
// CHECK-NEXT: ndarray.constant 3 : i64
// CHECK-NEXT: return
func.func @number() -> !i {
  %r = ndarray.extent #n + 3 - #n
  return %r : !i
}

// x[::-1][j:]
// CHECK-LABEL: func.func @slices(
// CHECK-NEXT: ndarray.slice %arg0 starts [#n0 - #s1 - 1] steps [-1]
// CHECK-NEXT: return
func.func @slices(%x: !all) -> !tail {
  %reversed = ndarray.slice %x starts [#n - 1] steps [-1] : !all -> !all
  %r = ndarray.slice %reversed starts [#j] steps [1] : !all -> !tail
  return %r : !tail
}

// One symbol has another value in each region, so each keeps its own constant.
// CHECK-LABEL: func.func @scopes(
// CHECK-NEXT: ndarray.with_extents [#s1] (%arg0)
// CHECK-NEXT: ndarray.constant
// CHECK-NEXT: ndarray.reduce
// CHECK: ndarray.for
// CHECK: ndarray.with_extents [#s1] (%arg2)
// CHECK-NEXT: ndarray.constant
// CHECK-NEXT: ndarray.reduce
func.func @scopes(%j: !i) -> !f {
  %first = ndarray.with_extents [#j] (%j) -> (!f) {
    %ones = ndarray.constant 1.0 : f32 -> !head
    %sum = ndarray.reduce sum %ones axes [0] : !head -> !f
    ndarray.yield %sum : !f
  }
  %r = ndarray.for #n (%first) : (!f) -> !f {
  ^bb0(%total: !f, %i: !i):
    %term = ndarray.with_extents [#j] (%i) -> (!f) {
      %ones = ndarray.constant 1.0 : f32 -> !head
      %sum = ndarray.reduce sum %ones axes [0] : !head -> !f
      ndarray.yield %sum : !f
    }
    %next = ndarray.add %total, %term : !f
    ndarray.yield %next : !f
  }
  return %r : !f
}
