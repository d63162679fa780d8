// A factorization and a solve each become one call for the whole batch.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg | FileCheck %s

// The solve reads the factors, and not the matrices.
// CHECK-LABEL: func.func @solve(
// CHECK: [[LU:%.+]]:3 = runtime.call "lapack.lu"(%arg0) dtypes ["float32", "float32", "int32", "bool"]
// CHECK: runtime.call "lapack.solve_lu"([[LU]]#0, [[LU]]#1, %arg1) with {transposed = true}
func.func @solve(%a: tensor<5x3x3xf32>, %b: tensor<5x3x2xf32>) -> tensor<5x3x2xf32> {
  %lu, %pivots, %singular = ndarray.call "lapack.lu"(%a)
      : (tensor<5x3x3xf32>) -> (tensor<5x3x3xf32>, tensor<5x3xi32>, tensor<5xi1>)
  %x = ndarray.solve factored transposed %a, %b by %lu, %pivots
      : (tensor<5x3x3xf32>, tensor<5x3x2xf32>, tensor<5x3x3xf32>, tensor<5x3xi32>) -> tensor<5x3x2xf32>
  return %x : tensor<5x3x2xf32>
}
