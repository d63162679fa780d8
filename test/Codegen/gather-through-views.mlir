// A gather reads through the views that its source is made of.
// RUN: tnp-opt %s -split-input-file -tnp-ndarray-to-linalg -tnp-fuse-kernels \
// RUN:   | FileCheck %s -implicit-check-not=kernel.dispatch

// Row i of x[1:].T lies at i + 4 + 4 * j in x.
// CHECK-LABEL: func.func @strides(
// CHECK-NEXT: [[FLAT:%.+]] = tensor.collapse_shape %arg0
// CHECK-NEXT: kernel.dispatch ins(%arg1, [[FLAT]] :
// CHECK: [[OFFSET:%.+]] = arith.constant 4 : index
// CHECK: arith.addi [[OFFSET]],
// CHECK: [[J:%.+]] = linalg.index 1
// CHECK-NEXT: [[STRIDE:%.+]] = arith.constant 4 : index
// CHECK-NEXT: arith.muli [[J]], [[STRIDE]]
// CHECK: tensor.extract %{{.+}}[{{%.+}}] : tensor<36xf32>
func.func @strides(%x: tensor<9x4xf32>, %i: tensor<i64>) -> tensor<1x8xf32> {
  %tail = ndarray.slice %x starts [1, 0] steps [1, 1] : tensor<9x4xf32> -> tensor<8x4xf32>
  %t = ndarray.transpose %tail permutation [1, 0] : tensor<8x4xf32> -> tensor<4x8xf32>
  %r = ndarray.gather %t[%i] axes [0] : (tensor<4x8xf32>, tensor<i64>) -> tensor<1x8xf32>
  return %r : tensor<1x8xf32>
}

// -----

// Axes that do not continue each other in memory merge only in a copy.
// CHECK-LABEL: func.func @merged(
// CHECK-NEXT: [[T:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: tensor.collapse_shape [[T]]
// CHECK-NEXT: kernel.dispatch
func.func @merged(%x: tensor<9x4xf32>, %i: tensor<i64>) -> tensor<2xf32> {
  %t = ndarray.transpose %x permutation [1, 0] : tensor<9x4xf32> -> tensor<4x9xf32>
  %flat = ndarray.reshape %t : tensor<4x9xf32> -> tensor<36xf32>
  %r = ndarray.gather %flat[%i] axes [0] : (tensor<36xf32>, tensor<i64>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// A view that is smaller than what is gathered from it is stored.
// CHECK-LABEL: func.func @reread(
// CHECK-COUNT-2: kernel.dispatch
func.func @reread(%x: tensor<9x4xf32>, %i: tensor<50xi64>) -> tensor<50x1x9xf32> {
  %t = ndarray.transpose %x permutation [1, 0] : tensor<9x4xf32> -> tensor<4x9xf32>
  %r = ndarray.gather %t[%i] axes [0] : (tensor<4x9xf32>, tensor<50xi64>) -> tensor<50x1x9xf32>
  return %r : tensor<50x1x9xf32>
}

// -----

// All rows of a broadcast are the same, so nothing needs the loop that picks one.
// CHECK-LABEL: func.func @any_row(
// CHECK-NEXT: kernel.dispatch ins(%arg0 :
// CHECK: return
func.func @any_row(%x: tensor<4xf32>, %i: tensor<i64>) -> tensor<1x4xf32> {
  %row = ndarray.for 3 (%i) : (tensor<i64>) -> tensor<i64> {
  ^bb0(%c: tensor<i64>, %iteration: tensor<i64>):
    %n = ndarray.add %c, %iteration : tensor<i64>
    ndarray.yield %n : tensor<i64>
  }
  %all = ndarray.broadcast %x axes [1] : tensor<4xf32> -> tensor<9x4xf32>
  %r = ndarray.gather %all[%row] axes [0] : (tensor<9x4xf32>, tensor<i64>) -> tensor<1x4xf32>
  return %r : tensor<1x4xf32>
}
