// With a run-time extent, the last loops take one register and then one element at a time.
// DEFINE: %{emit} = tnp-opt %s -tnp-eager=until=buffers -tnp-schedule-kernels
// RUN: %{emit}=vector-bytes=16 -tnp-emit-cpu-kernels | FileCheck %s -D#BYTES=16
// RUN: %{emit}=vector-bytes=32 -tnp-emit-cpu-kernels | FileCheck %s -D#BYTES=32
// RUN: %{emit}=vector-bytes=64 -tnp-emit-cpu-kernels | FileCheck %s -D#BYTES=64

// A register holds a float32 in each four bytes.
// CHECK-LABEL: func.func @float32(
// CHECK: arith.negf {{.*}} : vector<[[#div(BYTES, 4)]]xf32>
// CHECK-NOT: arith.negf {{.*}} : vector
// CHECK: arith.negf {{.*}} : f32
func.func @float32(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = ndarray.negative %x : tensor<2xf32>
  return %r : tensor<2xf32>
}

// And a uint8 in each byte.
// CHECK-LABEL: func.func @uint8(
// CHECK: arith.addi {{.*}} : vector<[[#BYTES]]xi8>
// CHECK-NOT: arith.addi {{.*}} : vector
// CHECK: arith.addi {{.*}} : i8
func.func @uint8(%x: tensor<2xui8>) -> tensor<2xui8> {
  %r = ndarray.add %x, %x : tensor<2xui8>
  return %r : tensor<2xui8>
}

// The widest element of a kernel decides.
// CHECK-LABEL: func.func @mixed(
// CHECK: arith.negf {{.*}} : vector<[[#div(BYTES, 8)]]xf32>
// CHECK-NOT: arith.negf {{.*}} : vector
// CHECK: arith.negf {{.*}} : f32
func.func @mixed(%x: tensor<2xf32>) -> tensor<2xf64> {
  %n = ndarray.negative %x : tensor<2xf32>
  %r = ndarray.convert %n : tensor<2xf32> -> tensor<2xf64>
  return %r : tensor<2xf64>
}
