// RUN: tnp-opt %s -tnp-gpu='until=ptx capability=91' | FileCheck %s
// RUN: tnp-opt %s -tnp-gpu-eager | FileCheck %s --check-prefix=EAGER
// RUN: sed s/multiply/atan2/ %s | not tnp-opt -tnp-gpu 2>&1 | FileCheck %s --check-prefix=LIBDEVICE
// RUN: not tnp-opt %s -tnp-gpu=capability=70 2>&1 | FileCheck %s --check-prefix=OLD

// The newest chip that the GPU can run, and arithmetic that no assembler may contract.
// CHECK: @tnp_ptx("{{.*}}.version 7.8\0A.target sm_90
// CHECK-SAME: mul.rn.f32
// CHECK-SAME: add.rn.f32

// EAGER: llvm.call @tnp_gpu_launch(
// LIBDEVICE: atan2f needs libdevice.10.bc
// OLD: the capability must be at least 75
func.func @main(%a: tensor<1000xf32>, %b: tensor<1000xf32>) -> tensor<1000xf32> {
  %p = ndarray.multiply %a, %b : tensor<1000xf32>
  %r = ndarray.add %p, %b : tensor<1000xf32>
  return %r : tensor<1000xf32>
}
