// How cotangents are added up where extents are known only at run time.
// RUN: tnp-opt %s -ndarray-transpose -ndarray-simplify | FileCheck %s

#n = #ndarray.symbol<open 0 estimate 4>
#few = #ndarray.symbol<open 1 estimate 4 bound 64>
#j = #ndarray.symbol<computed 2 from 0 to #n>
!i = tensor<i64>
!f = tensor<f32>
!all = tensor<?xf32, #ndarray.extents<#n>>
!few = tensor<?xf32, #ndarray.extents<#few>>
!tail = tensor<?xf32, #ndarray.extents<#n - #j>>

// The width of a sum goes by the bound of its length, and not by the estimate.
// CHECK-LABEL: @running(
// CHECK-DAG: ndarray.cumulative sum {{.*}} : tensor<?xf64, #ndarray.extents<#n0>>
// CHECK-DAG: ndarray.cumulative sum {{.*}} : tensor<?xf32, #ndarray.extents<#n1>>
func.func @running(%x: !all {ndarray.linear}, %y: !few {ndarray.linear}) -> (!all, !few) {
  %a = ndarray.cumulative sum %x axis 0 : !all
  %b = ndarray.cumulative sum %y axis 0 : !few
  return %a, %b : !all, !few
}

// Runs of 64 iterations add up in float32, and the runs in float64.
// CHECK-LABEL: @runs(
// CHECK: ndarray.for floordiv(#n0, 64){{.*}}tensor<f64>
// CHECK: ndarray.for 64{{.*}}tensor<f32>
// CHECK: ndarray.for #n0 - 64 * floordiv(#n0, 64){{.*}}tensor<f32>
func.func @runs(%x: !f {ndarray.linear}, %y: !f {ndarray.linear}) -> !f {
  %r = ndarray.for #n (%y) : (!f) -> !f {
  ^bb0(%total: !f, %i: !i):
    %next = ndarray.add %total, %x : !f
    ndarray.yield %next : !f
  }
  return %r : !f
}

// What a computed slice gives back goes to its own window.
// CHECK-LABEL: @window(
// CHECK-NOT: ndarray.pad
// CHECK: %[[START:.*]] = ndarray.extent #s2
// CHECK: ndarray.scatter sum unique %{{.*}}[%[[START]]]
func.func @window(%x: !all {ndarray.linear}, %j: !i) -> !f {
  %r = ndarray.with_extents [#j] (%j) -> (!f) {
    %tail = ndarray.slice %x starts [#j] steps [1] : !all -> !tail
    %sum = ndarray.reduce sum %tail axes [0] : !tail -> !f
    ndarray.yield %sum : !f
  }
  return %r : !f
}
