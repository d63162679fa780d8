// RUN: tnp-opt %s -split-input-file -tnp-gpu=until=loops | FileCheck %s
// RUN: tnp-opt %s -split-input-file -tnp-gpu='until=loops capability=75' | FileCheck %s --check-prefix=OLD
// OLD-NOT: nvvm.mma

// The epilogue runs in the product's launch, and float32 takes no tensor core.
// CHECK-LABEL: func.func @fused(
// CHECK: gpu.launch
// CHECK: gpu.barrier
// CHECK-COUNT-4: vector.fma
// CHECK-NOT: gpu.launch
// CHECK: arith.negf
func.func @fused(%a: tensor<100x100xf32>, %b: tensor<100x100xf32>) -> tensor<100x100xf32> {
  %p = ndarray.dot_general %a, %b batch [] by [] contract [1] by [0]
      : (tensor<100x100xf32>, tensor<100x100xf32>) -> tensor<100x100xf32>
  %r = ndarray.negative %p : tensor<100x100xf32>
  return %r : tensor<100x100xf32>
}

// -----

// CHECK-LABEL: func.func @halves(
// CHECK-COUNT-8: nvvm.mma.sync
// CHECK-NOT: gpu.launch
func.func @halves(%a: tensor<100x100xf16>, %b: tensor<100x100xf16>) -> tensor<100x100xf16> {
  %p = ndarray.dot_general %a, %b batch [] by [] contract [1] by [0]
      : (tensor<100x100xf16>, tensor<100x100xf16>) -> tensor<100x100xf16>
  return %p : tensor<100x100xf16>
}

// -----

// A large one goes to cuBLAS, and is generated as well for a machine without.
// CHECK-LABEL: func.func @large(
// CHECK-NOT: gpu.launch
// CHECK: call @tnp_gpu_product(
// CHECK: scf.if
// CHECK: gpu.launch
func.func @large(%a: tensor<1000x1000xbf16>, %b: tensor<1000x1000xbf16>) -> tensor<1000x1000xbf16> {
  %p = ndarray.dot_general %a, %b batch [] by [] contract [1] by [0]
      : (tensor<1000x1000xbf16>, tensor<1000x1000xbf16>) -> tensor<1000x1000xbf16>
  return %p : tensor<1000x1000xbf16>
}

// -----

// Of two batch loops, the scores walk both like one and go as they lie. Only the values are packed.
// CHECK-LABEL: func.func @heads(
// CHECK: gpu.launch
// CHECK-NOT: gpu.launch
// CHECK: call @tnp_gpu_product(
func.func @heads(%scores: tensor<2x4x256x256xf32>, %values: tensor<2x256x4x64xf32>)
    -> tensor<2x4x256x64xf32> {
  %r = ndarray.dot_general %scores, %values batch [0, 1] by [0, 2] contract [3] by [1]
      : (tensor<2x4x256x256xf32>, tensor<2x256x4x64xf32>) -> tensor<2x4x256x64xf32>
  return %r : tensor<2x4x256x64xf32>
}
