// With a run-time extent, the last loops take one register and then one element at a time.
// DEFINE: %{emit} = tnp-opt %s -tnp-eager=until=buffers -tnp-schedule-kernels
// RUN: %{emit}=vector-bytes=16 -tnp-emit-cpu-kernels | FileCheck %s -D#BYTES=16
// RUN: %{emit}=vector-bytes=32 -tnp-emit-cpu-kernels | FileCheck %s -D#BYTES=32
// RUN: %{emit}=vector-bytes=64 -tnp-emit-cpu-kernels | FileCheck %s -D#BYTES=64

#n0 = #ndarray.symbol<open 0 estimate 256>
!f32 = tensor<?xf32, #ndarray.extents<#n0>>
!f64 = tensor<?xf64, #ndarray.extents<#n0>>
!ui8 = tensor<?xui8, #ndarray.extents<#n0>>

// A register holds a float32 in each four bytes.
// CHECK-LABEL: func.func @float32(
// CHECK: arith.negf {{.*}} : vector<[[#div(BYTES, 4)]]xf32>
// CHECK-NOT: arith.negf {{.*}} : vector
// CHECK: arith.negf {{.*}} : f32
func.func @float32(%x: !f32) -> !f32 {
  %r = ndarray.negative %x : !f32
  return %r : !f32
}

// And a uint8 in each byte.
// CHECK-LABEL: func.func @uint8(
// CHECK: arith.addi {{.*}} : vector<[[#BYTES]]xi8>
// CHECK-NOT: arith.addi {{.*}} : vector
// CHECK: arith.addi {{.*}} : i8
func.func @uint8(%x: !ui8) -> !ui8 {
  %r = ndarray.add %x, %x : !ui8
  return %r : !ui8
}

// The widest element of a kernel decides.
// CHECK-LABEL: func.func @mixed(
// CHECK: arith.negf {{.*}} : vector<[[#div(BYTES, 8)]]xf32>
// CHECK-NOT: arith.negf {{.*}} : vector
// CHECK: arith.negf {{.*}} : f32
func.func @mixed(%x: !f32) -> !f64 {
  %n = ndarray.negative %x : !f32
  %r = ndarray.convert %n : !f32 -> !f64
  return %r : !f64
}
