// Making a function one kernel, whose buffers give it its extents and strides.
// RUN: tnp-opt %s -tnp-ndarray-to-linalg -tnp-make-strided-kernel | FileCheck %s -implicit-check-not=ndarray.

#n0 = #ndarray.symbol<open 0 estimate 256>
#n1 = #ndarray.symbol<open 1 estimate 256>
!vector = tensor<?xf32, #ndarray.extents<#n0>>
!column = tensor<?x1xf32, #ndarray.extents<#n0, 1>>
!matrix = tensor<?x?xf32, #ndarray.extents<#n1, #n0>>

// The result becomes a buffer, and the symbols need no arguments.
// CHECK-LABEL: @extents(
// CHECK-SAME: %arg0: memref<?x1xf32>, %arg1: memref<?x1xf32>)
// CHECK-NEXT: kernel.dispatch ins(%arg0 : {{.*}}) outs(%arg1 :
// CHECK-NEXT: ^bb0([[X:%.+]]: tensor<?x1xf32>, %{{.+}}: tensor<?x1xf32>)
// CHECK: kernel.yield [[X]]
func.func @extents(%x: !column) -> !column {
  return %x : !column
}

// Strides come from the attributes.
// CHECK-LABEL: @strides(
// CHECK-SAME: %arg0: memref<?xf32, strided<[?]>>, %arg1: memref<?xf32, strided<[1]>>)
func.func @strides(%x: !vector {tnp.strides = strided<[?]>})
    -> (!vector {tnp.strides = strided<[1]>}) {
  return %x : !vector
}

// A symbol is the size of a buffer that has it, be that a result.
// CHECK-LABEL: @sizes(
// CHECK: ^bb0([[X:%.+]]: tensor<?xf32>, [[R:%.+]]: tensor
// CHECK-DAG: [[COLUMNS:%.+]] = tensor.dim [[X]], %c0
// CHECK-DAG: [[ROWS:%.+]] = tensor.dim [[R]], %c0
// CHECK: tensor.empty([[ROWS]], [[COLUMNS]]) : tensor<?x?xf32>
func.func @sizes(%x: !vector) -> !matrix {
  %r = ndarray.broadcast %x axes [1] : !vector -> !matrix
  return %r : !matrix
}
