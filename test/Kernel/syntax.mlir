// Each op and each schedule prints as it was written, and reads back.
// RUN: tnp-opt %s | tnp-opt | FileCheck %s
// RUN: tnp-opt %s -mlir-print-op-generic | tnp-opt | FileCheck %s

// CHECK-LABEL: @tied(
// CHECK: kernel.dispatch ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32> {
func.func @tied(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<4xf32> {
  %r = kernel.dispatch ins(%x : tensor<4xf32>) outs(%target : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>, %old: tensor<4xf32>):
    kernel.yield %in : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @partials(
// CHECK: kernel.sweep rows [64] tile [16] ins(%arg0 : memref<8xf32>) outs(%arg1 : memref<4x8xf32>) {
// CHECK: kernel.partials %{{.+}} : tensor<8xf32> -> tensor<4x8xf32>
func.func @partials(%x: memref<8xf32>, %r: memref<4x8xf32>) {
  kernel.sweep rows [64] tile [16] ins(%x : memref<8xf32>) outs(%r : memref<4x8xf32>) {
  ^bb0(%in: tensor<8xf32>):
    %s = kernel.dispatch ins(%in : tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>):
      kernel.yield %a : tensor<8xf32>
    }
    %p = kernel.partials %s : tensor<8xf32> -> tensor<4x8xf32>
    kernel.yield %p : tensor<4x8xf32>
  }
  return
}

// Fields that have their default are left out.
// CHECK-LABEL: @schedules(
// CHECK-SAME: a = #kernel.cpu<vector_bytes = 32, results = <order = [1, 0], vector = 0, lanes = 8, tile = [32, 64], transposes = true>>
// CHECK-SAME: b = #kernel.cpu_matmul<vector_bytes = 64, tile = [6, 64], block = [256, 128], unroll = 4, prefetch_above = 0, max_threads = 2>
// CHECK-SAME: c = #kernel.gpu<strategy = column_reduction, results = <order = []>, group = [8, 32], chunks = 2>
func.func private @schedules() attributes {
  a = #kernel.cpu<vector_bytes = 32, task_work = 0, results = <order = [1, 0], vector = 0, lanes = 8,
                  unroll = 1, tile = [32, 64], transposes = true>>,
  b = #kernel.cpu_matmul<vector_bytes = 64, tile = [6, 64], block = [256, 128], unroll = 4,
                         prefetch_above = 0, packs_along_k = false, max_threads = 2>,
  c = #kernel.gpu<strategy = column_reduction, results = <order = []>, group = [8, 32], chunks = 2>}
