// The one signature of compiled code.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-add-entry-point | FileCheck %s

// A buffer of fixed layout is its address alone, loaded where it is first used. The arena's size is
// exported.
// CHECK-LABEL: func.func @tnp_entry(
// CHECK-SAME: %arg0: !llvm.ptr {{.*}}, %arg1: !llvm.ptr, %arg2: !llvm.ptr)
// CHECK-NOT: llvm.getelementptr %arg1
// CHECK: [[X:%.+]] = builtin.unrealized_conversion_cast {{.*}} to memref<4xf32>
// CHECK-NEXT: memref.copy [[X]], [[X]]
// CHECK-NEXT: llvm.getelementptr %arg0[1]
// CHECK-NOT: llvm.getelementptr %arg1
// CHECK: [[ARENA:%.+]] = builtin.unrealized_conversion_cast {{.*}} to memref<192xi8>
// CHECK-NEXT: memref.copy [[ARENA]], [[ARENA]]
// CHECK: llvm.mlir.global external constant @tnp_arena_bytes(192 : i64)
func.func @main(%x: memref<4xf32>, %arena: memref<192xi8> {tnp.arena}) {
  memref.copy %x, %x : memref<4xf32> to memref<4xf32>
  memref.copy %arena, %arena : memref<192xi8> to memref<192xi8>
  return
}

// -----

// Each other buffer takes its extents and then its strides from the next words of the layout.
// CHECK-LABEL: func.func @tnp_entry(
// CHECK: llvm.getelementptr %arg1[0]
// CHECK: llvm.getelementptr %arg1[1]
// CHECK: llvm.getelementptr %arg0[2]
// CHECK: llvm.getelementptr %arg1[2]
// CHECK-NEXT: [[EXTENT:%.+]] = llvm.load
// CHECK: llvm.getelementptr %arg1[3]
// CHECK-NEXT: [[STRIDE:%.+]] = llvm.load
// CHECK: llvm.insertvalue [[EXTENT]], %{{.+}}[3, 0]
// CHECK: llvm.insertvalue [[STRIDE]], %{{.+}}[4, 0]
// CHECK: @tnp_arena_bytes(0 : i64)
func.func @main(%x: memref<?xf32>, %fixed: memref<4xf32>, %y: memref<4xf32, strided<[?]>>) {
  memref.copy %x, %y : memref<?xf32> to memref<4xf32, strided<[?]>>
  return
}

// -----

// A pointer is the place for a failure.
// CHECK-LABEL: func.func @tnp_entry(
// CHECK-NEXT: llvm.load %arg2
func.func @main(%failure: !llvm.ptr) {
  %message = llvm.load %failure : !llvm.ptr -> i64
  return
}

// -----

// Open symbols are the words of the layout, and give the shapes of the buffers. A part of the arena
// lies behind its static offsets, and a second function gives the size of all parts.
// CHECK-LABEL: func.func @tnp_entry(
// CHECK: llvm.getelementptr %arg1[1]
// CHECK-NEXT: [[N:%.+]] = llvm.load
// CHECK: [[START:%.+]] = arith.constant 192
// CHECK: llvm.getelementptr %arg0[0]
// CHECK: llvm.insertvalue [[N]], %{{.+}}[3, 0]
// CHECK: llvm.getelementptr %arg0[1]
// CHECK-NEXT: [[ARENA:%.+]] = llvm.load
// CHECK-NEXT: llvm.getelementptr [[ARENA]][[[START]]]
// CHECK: @tnp_arena_bytes(192 : i64)
// CHECK: func.func @tnp_open_arena_bytes(%arg0: !llvm.ptr) -> i64
#n1 = #ndarray.symbol<open 1 estimate 100>
func.func @main(%x: memref<?xi8> {tnp.extents = #ndarray.extents<#n1>}, %n: i64 {tnp.symbol = #n1},
                %part: memref<?xi8> {tnp.arena_part = [#ndarray.extents<#n1, 1>]},
                %arena: memref<192xi8> {tnp.arena}) {
  memref.copy %x, %part : memref<?xi8> to memref<?xi8>
  return
}

// -----

// There must be a @main.
// expected-error @below {{needs a function @main that takes only buffers and symbols, and returns nothing}}
module {
}

// -----

// It takes no tensors.
// expected-error @below {{needs a function @main that takes only buffers and symbols, and returns nothing}}
module {
  func.func @main(%x: tensor<4xf32>) {
    return
  }
}

// -----

// It returns nothing.
// expected-error @below {{needs a function @main that takes only buffers and symbols, and returns nothing}}
module {
  func.func @main(%x: memref<4xf32>) -> memref<4xf32> {
    return %x : memref<4xf32>
  }
}
