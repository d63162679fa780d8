// The transpose of each linear op. The cotangents follow the known arguments.
// RUN: tnp-opt %s -ndarray-transpose | FileCheck %s

// Cotangents take the place of the linear arguments, and keep the mark.
// CHECK-LABEL: @signature(
func.func @signature(%x: tensor<4xf32> {ndarray.linear}, %k: tensor<2xi32>) -> tensor<4xf64> {
  // CHECK-SAME: %arg0: tensor<2xi32>, %arg1: tensor<4xf64> {ndarray.linear})
  // CHECK-SAME: -> (tensor<4xf32> {ndarray.linear})
  // CHECK-NEXT: [[D:%.+]] = ndarray.convert %arg1 : tensor<4xf64> -> tensor<4xf32>
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.convert %x : tensor<4xf32> -> tensor<4xf64>
  return %r : tensor<4xf64>
}

// A sum hands its cotangent to both operands.
// CHECK-LABEL: @add(
func.func @add(%x: tensor<4xf32> {ndarray.linear}, %y: tensor<4xf32> {ndarray.linear})
    -> tensor<4xf32> {
  // CHECK-NEXT: return %arg0, %arg0 :
  %r = ndarray.add %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// A difference negates the second.
// CHECK-LABEL: @subtract(
func.func @subtract(%x: tensor<4xf32> {ndarray.linear}, %y: tensor<4xf32> {ndarray.linear})
    -> tensor<4xf32> {
  // CHECK-NEXT: [[N:%.+]] = ndarray.negative %arg0
  // CHECK-NEXT: return %arg0, [[N]] :
  %r = ndarray.subtract %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Scalings are their own transposes, and run in reverse order.
// CHECK-LABEL: @scalings(
func.func @scalings(%k: tensor<4xf32>, %x: tensor<4xf32> {ndarray.linear}) -> tensor<4xf32> {
  // CHECK-NEXT: [[B:%.+]] = ndarray.divide %arg1, %arg0
  // CHECK-NEXT: [[A:%.+]] = ndarray.negative [[B]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.multiply [[A]], %arg0
  // CHECK-NEXT: return [[D]] :
  %a = ndarray.multiply %k, %x : tensor<4xf32>
  %b = ndarray.negative %a : tensor<4xf32>
  %r = ndarray.divide %b, %k : tensor<4xf32>
  return %r : tensor<4xf32>
}

// A value that is used twice gets the sum of its cotangents.
// CHECK-LABEL: @fan_out(
func.func @fan_out(%x: tensor<4xf32> {ndarray.linear}) -> (tensor<4xf32>, tensor<4xf32>) {
  // CHECK-NEXT: [[N:%.+]] = ndarray.negative %arg1
  // CHECK-NEXT: [[D:%.+]] = ndarray.add %arg0, [[N]]
  // CHECK-NEXT: return [[D]] :
  %n = ndarray.negative %x : tensor<4xf32>
  return %x, %n : tensor<4xf32>, tensor<4xf32>
}

// An argument that reaches no result gets zeros.
// CHECK-LABEL: @unused(
func.func @unused(%x: tensor<4xf32> {ndarray.linear}, %y: tensor<4xf32> {ndarray.linear})
    -> tensor<4xf32> {
  // CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: return %arg0, [[ZERO]] :
  %dead = ndarray.negative %y : tensor<4xf32>
  return %x : tensor<4xf32>
}

// Ops on known values stay as they are.
// CHECK-LABEL: @known_ops(
func.func @known_ops(%k: tensor<4xf32>, %x: tensor<4xf32> {ndarray.linear}) -> tensor<4xf32> {
  // CHECK-NEXT: [[E:%.+]] = ndarray.exp %arg0
  // CHECK-NEXT: [[D:%.+]] = ndarray.multiply %arg1, [[E]]
  // CHECK-NEXT: return [[D]] :
  %e = ndarray.exp %k : tensor<4xf32>
  %r = ndarray.multiply %x, %e : tensor<4xf32>
  return %r : tensor<4xf32>
}

// select routes the cotangent to the side that it chose.
// CHECK-LABEL: @select(
func.func @select(%c: tensor<4xi1>, %x: tensor<4xf32> {ndarray.linear},
    %y: tensor<4xf32> {ndarray.linear})
    -> tensor<4xf32> {
  // CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: [[Y:%.+]] = ndarray.select %arg0, [[ZERO]], %arg1
  // CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: [[X:%.+]] = ndarray.select %arg0, %arg1, [[ZERO]]
  // CHECK-NEXT: return [[X]], [[Y]] :
  %r = ndarray.select %c, %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// A broadcast becomes a sum over the new and the stretched axes.
// CHECK-LABEL: @broadcast(
func.func @broadcast(%x: tensor<3x1xf32> {ndarray.linear}) -> tensor<2x3x4xf32> {
  // CHECK-NEXT: [[SUM:%.+]] = ndarray.reduce sum %arg0 axes [0, 2]
  // CHECK-NEXT: [[D:%.+]] = ndarray.reshape [[SUM]] : tensor<3xf32> -> tensor<3x1xf32>
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.broadcast %x axes [1, 2] : tensor<3x1xf32> -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}

// A sum becomes a broadcast, in the operand's dtype.
// CHECK-LABEL: @reduce_sum(
func.func @reduce_sum(%x: tensor<2x3xf32> {ndarray.linear}) -> tensor<3xf64> {
  // CHECK-NEXT: [[NARROW:%.+]] = ndarray.convert %arg0 : tensor<3xf64> -> tensor<3xf32>
  // CHECK-NEXT: [[D:%.+]] = ndarray.broadcast [[NARROW]] axes [1]
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.reduce sum %x axes [0] : tensor<2x3xf32> -> tensor<3xf64>
  return %r : tensor<3xf64>
}

// A reshape is undone.
// CHECK-LABEL: @reshape(
func.func @reshape(%x: tensor<6xf32> {ndarray.linear}) -> tensor<2x3xf32> {
  // CHECK-NEXT: [[D:%.+]] = ndarray.reshape %arg0 : tensor<2x3xf32> -> tensor<6xf32>
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.reshape %x : tensor<6xf32> -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// A permutation is inverted.
// CHECK-LABEL: @transpose(
func.func @transpose(%x: tensor<2x3x4xf32> {ndarray.linear}) -> tensor<3x4x2xf32> {
  // CHECK-NEXT: [[D:%.+]] = ndarray.transpose %arg0 permutation [2, 0, 1]
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.transpose %x permutation [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  return %r : tensor<3x4x2xf32>
}

// A slice becomes a pad.
// CHECK-LABEL: @slice(
func.func @slice(%x: tensor<6xf32> {ndarray.linear}) -> tensor<3xf32> {
  // CHECK-NEXT: [[D:%.+]] = ndarray.pad %arg0 starts [5] steps [-2]
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.slice %x starts [5] steps [-2] : tensor<6xf32> -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// A pad becomes a slice.
// CHECK-LABEL: @pad(
func.func @pad(%x: tensor<3xf32> {ndarray.linear}) -> tensor<7xf32> {
  // CHECK-NEXT: [[D:%.+]] = ndarray.slice %arg0 starts [1] steps [2]
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.pad %x starts [1] steps [2] : tensor<3xf32> -> tensor<7xf32>
  return %r : tensor<7xf32>
}

// For x w, the cotangent of x is ct w^T, with its axes in order.
// CHECK-LABEL: @matmul_left(
func.func @matmul_left(%x: tensor<2x3xf32> {ndarray.linear}, %w: tensor<3x4xf32>)
    -> tensor<2x4xf32> {
  // CHECK-NEXT: [[P:%.+]] = ndarray.dot_general %arg1, %arg0 batch [] by [] contract [1] by [1]
  // CHECK-NEXT: [[D:%.+]] = ndarray.transpose [[P]] permutation [0, 1]
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.dot_general %x, %w batch [] by [] contract [1] by [0]
      : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// That of w is x^T ct.
// CHECK-LABEL: @matmul_right(
func.func @matmul_right(%x: tensor<2x3xf32>, %w: tensor<3x4xf32> {ndarray.linear})
    -> tensor<2x4xf32> {
  // CHECK-NEXT: [[P:%.+]] = ndarray.dot_general %arg0, %arg1 batch [] by [] contract [0] by [0]
  // CHECK-NEXT: [[D:%.+]] = ndarray.transpose [[P]] permutation [0, 1]
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.dot_general %x, %w batch [] by [] contract [1] by [0]
      : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// Batch axes and crossed contracting axes go back to their places.
// CHECK-LABEL: @dot_general(
func.func @dot_general(%x: tensor<2x5x3xf32> {ndarray.linear}, %w: tensor<3x2x5xf32>)
    -> tensor<5xf32> {
  // CHECK-NEXT: [[P:%.+]] = ndarray.dot_general %arg1, %arg0 batch [0] by [2] contract [] by []
  // CHECK-NEXT: [[D:%.+]] = ndarray.transpose [[P]] permutation [2, 0, 1]
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.dot_general %x, %w batch [1] by [2] contract [0, 2] by [1, 0]
      : (tensor<2x5x3xf32>, tensor<3x2x5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// A function with no linear argument is left alone.
// CHECK-LABEL: @not_linear(
func.func @not_linear(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[D:%.+]] = ndarray.exp %arg0
  // CHECK-NEXT: return [[D]] :
  %r = ndarray.exp %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// A term that depends on no linear argument counts as zero.
// CHECK-LABEL: @known_term(
func.func @known_term(%x: tensor<4xf32> {ndarray.linear}, %known: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %arg1 :
  %r = ndarray.add %x, %known : tensor<4xf32>
  return %r : tensor<4xf32>
}

// So does such a result.
// CHECK-LABEL: @known_result(
func.func @known_result(%x: tensor<4xf32> {ndarray.linear}, %known: tensor<4xf32>)
    -> tensor<4xf32> {
  // CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: return [[ZERO]] :
  return %known : tensor<4xf32>
}
