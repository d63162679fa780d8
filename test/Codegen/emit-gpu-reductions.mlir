// RUN: tnp-opt %s -split-input-file -tnp-gpu=until=buffers -tnp-schedule-kernels=gpu -tnp-emit-gpu-kernels -canonicalize -cse | FileCheck %s

// With many rows, a warp takes each, and needs no shared memory.
// CHECK-LABEL: func.func @rows(
// CHECK: llvm.load {{.*}} -> vector<4xf32>
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK-NOT: gpu.barrier
// CHECK-NOT: gpu.launch
func.func @rows(%a: tensor<10000x1000xf32>) -> tensor<10000xf32> {
  %r = ndarray.reduce sum %a axes [1] : tensor<10000x1000xf32> -> tensor<10000xf32>
  return %r : tensor<10000xf32>
}

// -----

// A warp takes 32 columns side by side, and the warps meet in shared memory.
// CHECK-LABEL: func.func @columns(
// CHECK-NOT: gpu.shuffle
// CHECK: gpu.barrier
func.func @columns(%a: tensor<100x64xf32>) -> tensor<64xf32> {
  %r = ndarray.reduce max %a axes [0] : tensor<100x64xf32> -> tensor<64xf32>
  return %r : tensor<64xf32>
}

// -----

// A long axis is cut among blocks, whose results a second launch combines.
// CHECK-LABEL: func.func @long(
// CHECK: [[PARTIALS:%.+]] = call @tnp_gpu_scratch(
// CHECK: gpu.launch blocks({{.*}} = %c1024,
// CHECK: llvm.getelementptr [[PARTIALS]]
// CHECK: gpu.launch blocks({{[^=]*}}= %c1,
// CHECK: llvm.getelementptr [[PARTIALS]]
func.func @long(%a: tensor<100000000xf32>) -> tensor<f32> {
  %r = ndarray.reduce sum %a axes [0] : tensor<100000000xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// What passes between the stages of a sweep stays in shared memory.
// CHECK-LABEL: func.func @sweep(
// CHECK: gpu.launch
// CHECK: gpu.shuffle xor
// CHECK: llvm.load {{.*}} : !llvm.ptr<3> -> f32
// CHECK: arith.divf
// CHECK-NOT: gpu.launch
func.func @sweep(%a: tensor<500x1000xf32>) -> tensor<500x1000xf32> {
  %s = ndarray.reduce sum %a axes [1] : tensor<500x1000xf32> -> tensor<500xf32>
  %b = ndarray.broadcast %s axes [0] : tensor<500xf32> -> tensor<500x1000xf32>
  %r = ndarray.divide %a, %b : tensor<500x1000xf32>
  return %r : tensor<500x1000xf32>
}
