// Extents print in one canonical form, with their symbols as aliases, and parse back.
// RUN: tnp-opt %s | tnp-opt | FileCheck %s
// RUN: tnp-opt %s -mlir-print-op-generic | tnp-opt | FileCheck %s
// RUN: tnp-opt %s -mlir-print-local-scope | tnp-opt | FileCheck %s

// CHECK-DAG: #n0 = #ndarray.symbol<open 0 estimate 100>
// CHECK-DAG: #n1 = #ndarray.symbol<open 1 estimate 8 bound 64>
// CHECK-DAG: #s2 = #ndarray.symbol<computed 2 from 0 to #n0 - 1>
// CHECK-DAG: #s3 = #ndarray.symbol<computed 3>
#n = #ndarray.symbol<open 0 estimate 100>
#m = #ndarray.symbol<open 1 estimate 8 bound 64>
#i = #ndarray.symbol<computed 2 from 0 to #n - 1>
#k = #ndarray.symbol<computed 3>

// CHECK-LABEL: @expressions(
func.func @expressions() {
  // CHECK-NEXT: ndarray.extent -9223372036854775808
  %0 = ndarray.extent -9223372036854775808
  // CHECK-NEXT: ndarray.extent #n0 * #n0 - 1
  %1 = ndarray.extent (#n + 1) * (#n - 1)
  // CHECK-NEXT: ndarray.extent 64 - 2 * #n1
  %2 = ndarray.extent -#m * 2 + 64
  // CHECK-NEXT: ndarray.extent -#n0
  %3 = ndarray.extent #n - 2 * #n
  // CHECK-NEXT: ndarray.extent #n0 - pos(#n0 - 4)
  %4 = ndarray.extent min(#n, 4)
  // CHECK-NEXT: ndarray.extent floordiv(#n0, 3)
  %5 = ndarray.extent floordiv(#n, 3)
  // CHECK-NEXT: ndarray.extent clamp(#s3, 0, #n0)
  %6 = ndarray.extent clamp(#k, 0, #n)
  // The ranges of the symbols simplify it.
  // CHECK-NEXT: ndarray.extent #n0{{$}}
  %7 = ndarray.extent max(#i, #n)
  return
}

!all = tensor<?x32xf32, #ndarray.extents<#n, 32>>
!rest = tensor<?x32xf32, #ndarray.extents<#n - #i, 32>>

// CHECK-LABEL: @starts(%arg0: tensor<?x32xf32, #ndarray.extents<#n0, 32>>)
func.func @starts(%x: !all) {
  // CHECK-NEXT: ndarray.slice %arg0 starts [#s2, 0] steps [1, 1]
  // CHECK-SAME: -> tensor<?x32xf32, #ndarray.extents<#n0 - #s2, 32>>
  %0 = ndarray.slice %x starts [#i, 0] steps [1, 1] : !all -> !rest
  // CHECK-NEXT: ndarray.pad %0 starts [#s2, 0] steps [1, 1]
  %1 = ndarray.pad %0 starts [#i, 0] steps [1, 1] : !rest -> !all
  return
}
