// A factorization and a solve each become one call for the whole batch.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg | FileCheck %s

// CHECK-LABEL: func.func @solve(
// CHECK: [[LU:%.+]] = runtime.call "lapack"(%arg0)
// CHECK: runtime.call "lapack"([[LU]], %arg1)
func.func @solve(%a: tensor<5x3x3xf32>, %b: tensor<5x3x2xf32>) -> tensor<5x3x2xf32> {
  %lu = ndarray.extern_call lu %a : tensor<5x3x3xf32> -> tensor<5x13xf32>
  %x = ndarray.solve factored transposed %a, %b by %lu
      : (tensor<5x3x3xf32>, tensor<5x3x2xf32>, tensor<5x13xf32>) -> tensor<5x3x2xf32>
  return %x : tensor<5x3x2xf32>
}
