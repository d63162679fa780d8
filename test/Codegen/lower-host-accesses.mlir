// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-lower-host-accesses | FileCheck %s

// CHECK-LABEL: func.func @main(%arg0: memref<128xi8>
// CHECK: memref.view %arg0[%c64]
// CHECK: [[WORD:%.+]] = call @tnp_gpu_read(%{{.+}}, %c1_i64)
// CHECK: arith.trunci [[WORD]] : i64 to i8
func.func @main(%arena: memref<64xi8> {tnp.arena}) {
  %v = memref.alloca() : memref<i8>
  %x = memref.load %v[] : memref<i8>
  return
}

// -----

func.func @store(%a: memref<i8>, %x: i8) {
  // expected-error @below {{must be in a launch}}
  memref.store %x, %a[] : memref<i8>
  return
}

// -----

func.func @float(%a: memref<f32>) {
  // expected-error @below {{must read a single integer}}
  %x = memref.load %a[] : memref<f32>
  return
}

// -----

func.func @no_arena() {
  // expected-error @below {{must be in a function that has an arena}}
  %v = memref.alloca() : memref<i8>
  return
}

// -----

// An element of a larger buffer is fetched from its own address.
// CHECK-LABEL: func.func @element(
// CHECK: arith.muli %{{.+}}, %c3_i64
// CHECK: [[PLACE:%.+]] = llvm.getelementptr {{.*}}, i32
// CHECK: call @tnp_gpu_read([[PLACE]], %c4_i64)
func.func @element(%a: memref<?x3xi32>, %i: index) {
  %x = memref.load %a[%i, %i] : memref<?x3xi32>
  return
}
