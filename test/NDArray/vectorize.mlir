// The batching rules, with rows in the first argument only.
// RUN: tnp-opt %s -ndarray-vectorize='arguments=0 size=8' | FileCheck %s

// The chosen argument and the result get a first axis.
// CHECK-LABEL: @signature(
func.func @signature(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-SAME: %arg0: tensor<8x4xf32>, %arg1: tensor<4xf32>) -> tensor<8x4xf32>
  // CHECK-NEXT: ndarray.exp %arg0 : tensor<8x4xf32>
  %r = ndarray.exp %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// What no row affects is computed once, and broadcast where it meets the rows.
// CHECK-LABEL: @shared(
func.func @shared(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[E:%.+]] = ndarray.exp %arg1 : tensor<4xf32>
  // CHECK-NEXT: [[ROWS:%.+]] = ndarray.broadcast [[E]] axes [1] : tensor<4xf32> -> tensor<8x4xf32>
  // CHECK-NEXT: ndarray.add %arg0, [[ROWS]]
  %e = ndarray.exp %y : tensor<4xf32>
  %r = ndarray.add %x, %e : tensor<4xf32>
  return %r : tensor<4xf32>
}

// A result that no row affects is repeated.
// CHECK-LABEL: @shared_result(
func.func @shared_result(%x: tensor<4xf32>) -> tensor<3xi64> {
  // CHECK-NEXT: [[I:%.+]] = ndarray.iota : tensor<3xi64>
  // CHECK-NEXT: [[D:%.+]] = ndarray.broadcast [[I]] axes [1] : tensor<3xi64> -> tensor<8x3xi64>
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.iota : tensor<3xi64>
  return %r : tensor<3xi64>
}

// compare, select and convert are elementwise.
// CHECK-LABEL: @conditions(
func.func @conditions(%x: tensor<4xf32>) -> tensor<4xi32> {
  // CHECK-NEXT: ndarray.compare ne %arg0, %arg0 : tensor<8x4xf32>
  // CHECK-NEXT: ndarray.select {{.*}} : tensor<8x4xf32>
  // CHECK-NEXT: ndarray.convert {{.*}} -> tensor<8x4xi32>
  %c = ndarray.compare ne %x, %x : tensor<4xf32>
  %s = ndarray.select %c, %x, %x : tensor<4xf32>
  %r = ndarray.convert %s : tensor<4xf32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// A broadcast's new axes go after the rows.
// CHECK-LABEL: @broadcast(
func.func @broadcast(%x: tensor<3xf32>) -> tensor<2x3xf32> {
  // CHECK-NEXT: ndarray.broadcast %arg0 axes [0, 2] : {{.*}} -> tensor<8x2x3xf32>
  %r = ndarray.broadcast %x axes [1] : tensor<3xf32> -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// A reshape keeps the rows apart.
// CHECK-LABEL: @reshape(
func.func @reshape(%x: tensor<6xf32>) -> tensor<2x3xf32> {
  // CHECK-NEXT: ndarray.reshape %arg0 : {{.*}} -> tensor<8x2x3xf32>
  %r = ndarray.reshape %x : tensor<6xf32> -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// A transpose leaves the rows first.
// CHECK-LABEL: @transpose(
func.func @transpose(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  // CHECK-NEXT: ndarray.transpose %arg0 permutation [0, 2, 1] : {{.*}} -> tensor<8x3x2xf32>
  %r = ndarray.transpose %x permutation [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// A slice takes every row.
// CHECK-LABEL: @slice(
func.func @slice(%x: tensor<6xf32>) -> tensor<3xf32> {
  // CHECK-NEXT: ndarray.slice %arg0 starts [0, 5] steps [1, -2] : {{.*}} -> tensor<8x3xf32>
  %r = ndarray.slice %x starts [5] steps [-2] : tensor<6xf32> -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// A pad adds no row.
// CHECK-LABEL: @pad(
func.func @pad(%x: tensor<3xf32>) -> tensor<7xf32> {
  // CHECK-NEXT: ndarray.pad %arg0 starts [0, 1] steps [1, 2] : {{.*}} -> tensor<8x7xf32>
  %r = ndarray.pad %x starts [1] steps [2] : tensor<3xf32> -> tensor<7xf32>
  return %r : tensor<7xf32>
}

// A reduction's axes move up.
// CHECK-LABEL: @reduce(
func.func @reduce(%x: tensor<2x3xf32>) -> tensor<f32> {
  // CHECK-NEXT: ndarray.reduce sum %arg0 axes [1, 2] : {{.*}} -> tensor<8xf32>
  %r = ndarray.reduce sum %x axes [0, 1] : tensor<2x3xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// So does arg_reduce's.
// CHECK-LABEL: @arg_reduce(
func.func @arg_reduce(%x: tensor<2x3xf32>) -> tensor<3xi64> {
  // CHECK-NEXT: ndarray.arg_reduce max %arg0 axis 1 : {{.*}} -> tensor<8x3xi64>
  %r = ndarray.arg_reduce max %x axis 0 : tensor<2x3xf32> -> tensor<3xi64>
  return %r : tensor<3xi64>
}

// Rows on the left become a free axis of one product.
// CHECK-LABEL: @dot_left(
func.func @dot_left(%x: tensor<2x3xf32>, %w: tensor<3x4xf32>) -> tensor<2x4xf32> {
  // CHECK-NEXT: [[P:%.+]] = ndarray.dot_general %arg0, %arg1 batch [] by [] contract [2] by [0]
  // CHECK-NEXT: ndarray.transpose [[P]] permutation [0, 1, 2]
  %r = ndarray.dot_general %x, %w batch [] by [] contract [1] by [0]
      : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// Rows on the right do too, and are then moved to the front.
// CHECK-LABEL: @dot_right(
func.func @dot_right(%w: tensor<3x4xf32>, %x: tensor<2x3xf32>) -> tensor<2x4xf32> {
  // CHECK-NEXT: [[P:%.+]] = ndarray.dot_general %arg1, %arg0 batch [] by [] contract [1] by [1]
  // CHECK-NEXT: ndarray.transpose [[P]] permutation [1, 0, 2]
  %r = ndarray.dot_general %x, %w batch [] by [] contract [1] by [0]
      : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// Rows are moved in front of the batch axes.
// CHECK-LABEL: @dot_batched(
func.func @dot_batched(%x: tensor<2x3xf32>, %w: tensor<2x3xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: [[P:%.+]] = ndarray.dot_general %arg0, %arg1 batch [1] by [0] contract [2] by [1]
  // CHECK-NEXT: ndarray.transpose [[P]] permutation [1, 0]
  %r = ndarray.dot_general %x, %w batch [0] by [0] contract [1] by [1]
      : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// Rows on both sides become a batch axis.
// CHECK-LABEL: @dot_both(
func.func @dot_both(%x: tensor<3xf32>) -> tensor<f32> {
  // CHECK-NEXT: [[D:%.+]] = ndarray.dot_general %arg0, %arg0 batch [0] by [0] contract [1] by [1]
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.dot_general %x, %x batch [] by [] contract [0] by [0]
      : (tensor<3xf32>, tensor<3xf32>) -> tensor<f32>
  return %r : tensor<f32>
}
