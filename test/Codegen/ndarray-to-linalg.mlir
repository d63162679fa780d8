// The loops and indexing of each op that is not elementwise.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg -mlir-print-local-scope | FileCheck %s

// A constant is a generic with no inputs.
// CHECK-LABEL: func.func @constant(
// CHECK: linalg.generic {{.*}}} outs(
// CHECK: [[K:%.+]] = arith.constant 7 : i32
// CHECK-NEXT: linalg.yield [[K]]
func.func @constant() -> tensor<4xi32> {
  %r = ndarray.constant 7 : i32 -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// iota is the loop's index.
// CHECK-LABEL: func.func @iota(
// CHECK: [[I:%.+]] = linalg.index 0
// CHECK-NEXT: [[R:%.+]] = arith.index_cast [[I]] : index to i64
// CHECK-NEXT: linalg.yield [[R]]
func.func @iota() -> tensor<4xi64> {
  %r = ndarray.iota : tensor<4xi64>
  return %r : tensor<4xi64>
}

// A broadcast reads a stretched axis at 0.
// CHECK-LABEL: func.func @broadcast(
// CHECK: indexing_maps = [affine_map<(d0, d1, d2) -> (d1, 0)>,
func.func @broadcast(%x: tensor<3x1xf32>) -> tensor<2x3x4xf32> {
  %r = ndarray.broadcast %x axes [1, 2] : tensor<3x1xf32> -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}

// A transpose reads through the inverse permutation.
// CHECK-LABEL: func.func @transpose(
// CHECK: indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0, d1)>,
func.func @transpose(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %r = ndarray.transpose %x permutation [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  return %r : tensor<3x4x2xf32>
}

// A slice reads at start + i * step.
// CHECK-LABEL: func.func @slice(
// CHECK: indexing_maps = [affine_map<(d0) -> (d0 * -2 + 5)>,
func.func @slice(%x: tensor<6xf32>) -> tensor<3xf32> {
  %r = ndarray.slice %x starts [5] steps [-2] : tensor<6xf32> -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// Splitting an axis is linear indexing.
// CHECK-LABEL: func.func @split_axis(
// CHECK-NOT: tensor.collapse_shape
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0 * 3 + d1)>,
func.func @split_axis(%x: tensor<6xf32>) -> tensor<2x3xf32> {
  %r = ndarray.reshape %x : tensor<6xf32> -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// So is dropping an axis of extent 1.
// CHECK-LABEL: func.func @squeeze(
// CHECK-NOT: tensor.collapse_shape
// CHECK: indexing_maps = [affine_map<(d0) -> (0, d0)>,
func.func @squeeze(%x: tensor<1x6xf32>) -> tensor<6xf32> {
  %r = ndarray.reshape %x : tensor<1x6xf32> -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// Merging axes is a collapse, and no copy.
// CHECK-LABEL: func.func @merge_axes(
// CHECK-NEXT: [[R:%.+]] = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]]
// CHECK-NEXT: return [[R]]
func.func @merge_axes(%x: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %r = ndarray.reshape %x : tensor<2x3x4xf32> -> tensor<6x4xf32>
  return %r : tensor<6x4xf32>
}

// Any other reshape is a merge and then a split.
// CHECK-LABEL: func.func @regroup(
// CHECK: [[FLAT:%.+]] = tensor.collapse_shape %arg0 {{.*}} into tensor<6xf32>
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0 * 2 + d1)>,
// CHECK-SAME: ins([[FLAT]] :
func.func @regroup(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %r = ndarray.reshape %x : tensor<2x3xf32> -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// A pad sets a window of zeros.
// CHECK-LABEL: func.func @pad(
// CHECK: [[START:%.+]] = linalg.generic
// CHECK: arith.constant 1 : i64
// CHECK: [[ZEROS:%.+]] = linalg.generic
// CHECK: arith.constant 0.0
// CHECK: [[R:%.+]] = ordered.scatter unique [[ZEROS]], %arg0[[[START]]] axes [0]
// CHECK: return [[R]]
func.func @pad(%x: tensor<3xf32>) -> tensor<7xf32> {
  %r = ndarray.pad %x starts [1] steps [1] : tensor<3xf32> -> tensor<7xf32>
  return %r : tensor<7xf32>
}

// With a step, it first pads a new last axis and merges that, which puts zeros between elements.
// CHECK-LABEL: func.func @pad_with_step(
// CHECK: [[PAIRS:%.+]] = ordered.scatter {{.*}} : (tensor<3x2xf32>, tensor<3x1xf32>,
// CHECK: tensor.collapse_shape [[PAIRS]] {{.*}} into tensor<6xf32>
// CHECK: [[R:%.+]] = ordered.scatter {{.*}} : (tensor<7xf32>, tensor<5xf32>,
// CHECK: return [[R]]
func.func @pad_with_step(%x: tensor<3xf32>) -> tensor<7xf32> {
  %r = ndarray.pad %x starts [1] steps [2] : tensor<3xf32> -> tensor<7xf32>
  return %r : tensor<7xf32>
}

// A reduction converts its terms first.
// CHECK-LABEL: func.func @sum(
// CHECK: [[WIDE:%.+]] = linalg.generic
// CHECK: arith.extsi
// CHECK: [[START:%.+]] = linalg.generic
// CHECK: arith.constant 0 : i64
// CHECK: linalg.reduce ins([[WIDE]] : {{.*}}) outs([[START]] : {{.*}}) dimensions = [1]
// CHECK: arith.addi
func.func @sum(%x: tensor<2x3xi32>) -> tensor<2xi64> {
  %r = ndarray.reduce sum %x axes [1] : tensor<2x3xi32> -> tensor<2xi64>
  return %r : tensor<2xi64>
}

// Each combiner starts from its identity.
// CHECK-LABEL: func.func @identities(
// CHECK: arith.constant 1.0
// CHECK: arith.mulf
// CHECK: arith.constant 0xFF800000
// CHECK: arith.cmpf ogt
// CHECK: arith.constant 0x7F800000
// CHECK: arith.cmpf olt
func.func @identities(%x: tensor<4xf32>) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  %prod = ndarray.reduce prod %x axes [0] : tensor<4xf32> -> tensor<f32>
  %max = ndarray.reduce max %x axes [0] : tensor<4xf32> -> tensor<f32>
  %min = ndarray.reduce min %x axes [0] : tensor<4xf32> -> tensor<f32>
  return %prod, %max, %min : tensor<f32>, tensor<f32>, tensor<f32>
}

// arg_reduce reduces pairs of an element and its position, and ties go to the earlier.
// CHECK-LABEL: func.func @arg_reduce(
// CHECK: [[POSITIONS:%.+]] = linalg.generic
// CHECK: linalg.index 1
// CHECK: [[R:%.+]]:2 = linalg.reduce ins(%arg0, [[POSITIONS]] : {{.*}} dimensions = [1]
// CHECK-NEXT: ([[X:%.+]]: f32, [[I:%.+]]: i64, [[BEST:%.+]]: f32, [[AT:%.+]]: i64)
// CHECK-NEXT: [[EARLIER:%.+]] = ordered.precedes [[I]], [[AT]]
// CHECK: arith.cmpf ole, [[BEST]], [[X]]
// CHECK: arith.cmpf ole, [[X]], [[BEST]]
// CHECK: [[WINS:%.+]] = arith.select [[EARLIER]],
// CHECK-NEXT: arith.select [[WINS]], [[X]], [[BEST]]
// CHECK-NEXT: arith.select [[WINS]], [[I]], [[AT]]
// CHECK: return [[R]]#1
func.func @arg_reduce(%x: tensor<2x3xf32>) -> tensor<2xi64> {
  %r = ndarray.arg_reduce max %x axis 1 : tensor<2x3xf32> -> tensor<2xi64>
  return %r : tensor<2xi64>
}

// A product's loops are the result's axes and then the contracted ones.
// CHECK-LABEL: func.func @dot_general(
// CHECK: [[ZEROS:%.+]] = linalg.generic
// CHECK: arith.constant 0.0
// CHECK: linalg.contract
// CHECK-SAME: -> (d1, d0, d3)>, {{.*}} -> (d3, d2, d0)>, {{.*}} -> (d0, d1, d2)>]
// CHECK-SAME: outs([[ZEROS]] :
func.func @dot_general(%x: tensor<2x5x3xf32>, %y: tensor<3x4x5xf32>) -> tensor<5x2x4xf32> {
  %r = ndarray.dot_general %x, %y batch [1] by [2] contract [2] by [0]
      : (tensor<2x5x3xf32>, tensor<3x4x5xf32>) -> tensor<5x2x4xf32>
  return %r : tensor<5x2x4xf32>
}

// An empty result needs no loop.
// CHECK-LABEL: func.func @empty_result(
// CHECK-NEXT: [[R:%.+]] = tensor.empty()
// CHECK-NEXT: return [[R]]
func.func @empty_result(%x: tensor<0x3xf32>) -> tensor<0x3xf32> {
  %r = ndarray.exp %x : tensor<0x3xf32>
  return %r : tensor<0x3xf32>
}

// A reduction of nothing is its identity, and reads nothing.
// CHECK-LABEL: func.func @empty_operand(
// CHECK: [[R:%.+]] = linalg.generic
// CHECK-NOT: %arg0
// CHECK: arith.constant 1.0
// CHECK-NOT: linalg.reduce
// CHECK: return [[R]]
func.func @empty_operand(%x: tensor<0x3xf32>) -> tensor<3xf32> {
  %r = ndarray.reduce prod %x axes [0] : tensor<0x3xf32> -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// A prefix is read backwards and turned around, since a bare d0 would have to span the operand.
// CHECK-LABEL: func.func @prefix(
// CHECK-COUNT-2: indexing_maps = [affine_map<(d0) -> (-d0 + 2)>,
func.func @prefix(%x: tensor<6xf32>) -> tensor<3xf32> {
  %r = ndarray.slice %x starts [0] steps [1] : tensor<6xf32> -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// A product that sums over nothing is elementwise.
// CHECK-LABEL: func.func @outer_product(
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>,
// CHECK: arith.mulf
func.func @outer_product(%x: tensor<4xf32>) -> tensor<4x4xf32> {
  %r = ndarray.dot_general %x, %x batch [] by [] contract [] by []
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
