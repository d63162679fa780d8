// The one signature of compiled code.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-add-entry-point | FileCheck %s

// A buffer of fixed layout is its address alone, and the arena's size is exported.
// CHECK-LABEL: func.func @main(%arg0: memref<4xf32>, %arg1: memref<192xi8>)
// CHECK-SAME: attributes {llvm.bareptr}
// CHECK: llvm.mlir.global external constant @tnp_arena_bytes(192 : i64)
// CHECK: func.func @tnp_entry(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr)
// CHECK-NOT: llvm.getelementptr %arg1
// CHECK: [[X:%.+]] = builtin.unrealized_conversion_cast {{.*}} to memref<4xf32>
// CHECK: llvm.getelementptr %arg0[1]
// CHECK-NOT: llvm.getelementptr %arg1
// CHECK: [[ARENA:%.+]] = builtin.unrealized_conversion_cast {{.*}} to memref<192xi8>
// CHECK-NEXT: call @main([[X]], [[ARENA]])
func.func @main(%x: memref<4xf32>, %arena: memref<192xi8> {tnp.arena}) {
  return
}

// -----

// Each other buffer takes its extents and then its strides from the next words of the layout.
// CHECK-LABEL: func.func @main(%arg0: memref<?xf32>,
// CHECK-NOT: llvm.bareptr
// CHECK: @tnp_arena_bytes(0 : i64)
// CHECK: llvm.getelementptr %arg1[0]
// CHECK: llvm.getelementptr %arg1[1]
// CHECK: llvm.getelementptr %arg0[2]
// CHECK: llvm.getelementptr %arg1[2]
// CHECK-NEXT: [[EXTENT:%.+]] = llvm.load
// CHECK: llvm.getelementptr %arg1[3]
// CHECK-NEXT: [[STRIDE:%.+]] = llvm.load
// CHECK: llvm.insertvalue [[EXTENT]], %{{.+}}[3, 0]
// CHECK: llvm.insertvalue [[STRIDE]], %{{.+}}[4, 0]
func.func @main(%x: memref<?xf32>, %fixed: memref<4xf32>, %y: memref<4xf32, strided<[?]>>) {
  return
}

// -----

// A pointer is the place for a failure.
// CHECK-LABEL: func.func @main(%arg0: !llvm.ptr)
// CHECK: call @main(%arg2)
func.func @main(%failure: !llvm.ptr) {
  return
}

// -----

// There must be a @main.
// expected-error @below {{needs a function @main that takes only buffers and returns nothing}}
module {
}

// -----

// It takes no tensors.
// expected-error @below {{needs a function @main that takes only buffers and returns nothing}}
module {
  func.func @main(%x: tensor<4xf32>) {
    return
  }
}

// -----

// It returns nothing.
// expected-error @below {{needs a function @main that takes only buffers and returns nothing}}
module {
  func.func @main(%x: memref<4xf32>) -> memref<4xf32> {
    return %x : memref<4xf32>
  }
}
