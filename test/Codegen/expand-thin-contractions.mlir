// Which products become a multiply and a sum.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg -tnp-expand-thin-contractions | FileCheck %s

// One row. The terms come first, as they do in the larger operand.
// CHECK-LABEL: func.func @one_row(
// CHECK: [[ZEROS:%.+]] = linalg.generic
// CHECK: [[TERMS:%.+]] = linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}} : tensor<64x1x32xf32>)
// CHECK: arith.mulf
// CHECK: [[R:%.+]] = linalg.reduce ins([[TERMS]] : {{.*}}) outs([[ZEROS]] :
// CHECK-SAME: dimensions = [0]
// CHECK: arith.addf
// CHECK: return [[R]]
func.func @one_row(%x: tensor<1x64xf32>, %y: tensor<64x32xf32>) -> tensor<1x32xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<1x64xf32>, tensor<64x32xf32>) -> tensor<1x32xf32>
  return %r : tensor<1x32xf32>
}

// One column, here of integers.
// CHECK-LABEL: func.func @one_column(
// CHECK: [[ZEROS:%.+]] = linalg.generic
// CHECK: [[TERMS:%.+]] = linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}} : tensor<32x64xi32>)
// CHECK: arith.muli
// CHECK: [[R:%.+]] = linalg.reduce ins([[TERMS]] : {{.*}}) outs([[ZEROS]] :
// CHECK-SAME: dimensions = [1]
// CHECK: arith.addi
// CHECK: return [[R]]
func.func @one_column(%x: tensor<32x64xi32>, %y: tensor<64xi32>) -> tensor<32xi32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<32x64xi32>, tensor<64xi32>) -> tensor<32xi32>
  return %r : tensor<32xi32>
}

// Very few terms.
// CHECK-LABEL: func.func @few_terms(
// CHECK: [[ZEROS:%.+]] = linalg.generic
// CHECK: [[TERMS:%.+]] = linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}} : tensor<2x32x64xf32>)
// CHECK: arith.mulf
// CHECK: [[R:%.+]] = linalg.reduce ins([[TERMS]] : {{.*}}) outs([[ZEROS]] :
// CHECK-SAME: dimensions = [0]
// CHECK: arith.addf
// CHECK: return [[R]]
func.func @few_terms(%x: tensor<32x2xf32>, %y: tensor<2x64xf32>) -> tensor<32x64xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<32x2xf32>, tensor<2x64xf32>) -> tensor<32x64xf32>
  return %r : tensor<32x64xf32>
}

// A few columns.
// CHECK-LABEL: func.func @few_columns(
// CHECK: linalg.reduce ins(%{{.+}} : tensor<32x4x64xf32>)
func.func @few_columns(%x: tensor<32x64xf32>, %y: tensor<64x4xf32>) -> tensor<32x4xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<32x64xf32>, tensor<64x4xf32>) -> tensor<32x4xf32>
  return %r : tensor<32x4xf32>
}

// Tiny matrices.
// CHECK-LABEL: func.func @tiny(
// CHECK: linalg.reduce ins(%{{.+}} : tensor<8x8x8xf32>)
func.func @tiny(%x: tensor<8x8xf32>, %y: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

// Batch axes are neither rows nor columns.
// CHECK-LABEL: func.func @batch(
// CHECK: [[ZEROS:%.+]] = linalg.generic
// CHECK: [[TERMS:%.+]] = linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}} : tensor<32x64xf32>)
// CHECK: arith.mulf
// CHECK: [[R:%.+]] = linalg.reduce ins([[TERMS]] : {{.*}}) outs([[ZEROS]] :
// CHECK-SAME: dimensions = [1]
// CHECK: arith.addf
// CHECK: return [[R]]
func.func @batch(%x: tensor<32x64xf32>, %y: tensor<32x64xf32>) -> tensor<32xf32> {
  %r = ndarray.dot_general %x, %y batch [0] by [0] contract [1] by [1]
      : (tensor<32x64xf32>, tensor<32x64xf32>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// A product that is wide in each direction stays.
// CHECK-LABEL: func.func @wide(
// CHECK: [[R:%.+]] = linalg.contract
// CHECK-NEXT: return [[R]]
func.func @wide(%x: tensor<32x64xf32>, %y: tensor<64x32xf32>) -> tensor<32x32xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<32x64xf32>, tensor<64x32xf32>) -> tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}
