// RUN: tnp-opt %s -tnp-expand-half-floats | FileCheck %s

// What is only moved becomes its bits, in buffers, constants and loops.
// CHECK-LABEL: func.func @moves(%arg0: memref<i16>, %arg1: i1, %arg2: index) -> i16
// CHECK-NEXT: arith.constant -32768 : i16
// CHECK-NEXT: scf.for {{.*}} -> (i16)
// CHECK-NEXT: memref.load %arg0[] : memref<i16>
// CHECK-NEXT: arith.select {{.*}} : i16
func.func @moves(%buffer: memref<bf16>, %p: i1, %n: index) -> bf16 {
  %zero = arith.constant -0.0 : bf16
  %r = scf.for %i = %n to %n step %n iter_args(%last = %zero) -> bf16 {
    %x = memref.load %buffer[] : memref<bf16>
    %next = arith.select %p, %x, %last : bf16
    scf.yield %next : bf16
  }
  return %r : bf16
}

// CHECK-LABEL: func.func @lanes() -> vector<8xi16>
// CHECK-NEXT: arith.constant dense<15360> : vector<8xi16>
func.func @lanes() -> vector<8xf16> {
  %ones = arith.constant dense<1.0> : vector<8xf16>
  return %ones : vector<8xf16>
}

// float16 keeps its conversions, between bitcasts.
// CHECK-LABEL: func.func @float16(%arg0: i16) -> i16
// CHECK-NEXT: [[IN:%.+]] = arith.bitcast %arg0 : i16 to f16
// CHECK-NEXT: [[WIDE:%.+]] = arith.extf [[IN]] : f16 to f32
// CHECK-NEXT: [[HALF:%.+]] = arith.truncf [[WIDE]] : f32 to f16
// CHECK-NEXT: [[OUT:%.+]] = arith.bitcast [[HALF]] : f16 to i16
// CHECK-NEXT: return [[OUT]]
func.func @float16(%x: f16) -> f16 {
  %wide = arith.extf %x : f16 to f32
  %y = arith.truncf %wide : f32 to f16
  return %y : f16
}

// Nothing is left of bfloat16, and a rounding stays between two steps.
// CHECK-LABEL: func.func @rounds(
// CHECK-NOT: bf16
// CHECK: [[BITS:%.+]] = arith.trunci {{.*}} : vector<8xi32> to vector<8xi16>
// CHECK-NEXT: arith.extui [[BITS]]
// CHECK-NOT: bf16
func.func @rounds(%x: vector<8xf32>) -> vector<8xf32> {
  %half = arith.truncf %x : vector<8xf32> to vector<8xbf16>
  %y = arith.extf %half : vector<8xbf16> to vector<8xf32>
  return %y : vector<8xf32>
}
