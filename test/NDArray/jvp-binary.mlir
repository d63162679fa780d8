// The derivative of each op of two float operands, whose tangents follow the arguments.
// RUN: tnp-opt %s -ndarray-jvp='arguments=0,1 results=0' | FileCheck %s

// dx + dy
// CHECK-LABEL: @add(
func.func @add(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.add %arg0, %arg1
  // CHECK-NEXT: [[D:%.+]] = ndarray.add %arg2, %arg3
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.add %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx - dy
// CHECK-LABEL: @subtract(
func.func @subtract(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.subtract %arg0, %arg1
  // CHECK-NEXT: [[B:%.+]] = ndarray.negative %arg3
  // CHECK-NEXT: [[D:%.+]] = ndarray.add %arg2, [[B]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.subtract %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx y + dy x
// CHECK-LABEL: @multiply(
func.func @multiply(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.multiply %arg0, %arg1
  // CHECK-NEXT: [[A:%.+]] = ndarray.multiply %arg2, %arg1
  // CHECK-NEXT: [[B:%.+]] = ndarray.multiply %arg3, %arg0
  // CHECK-NEXT: [[D:%.+]] = ndarray.add [[A]], [[B]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.multiply %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx / y - dy r / y, which never squares y.
// CHECK-LABEL: @divide(
func.func @divide(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.divide %arg0, %arg1
  // CHECK-NEXT: [[A:%.+]] = ndarray.divide %arg2, %arg1
  // CHECK-NEXT: [[Q:%.+]] = ndarray.divide [[R]], %arg1
  // CHECK-NEXT: [[N:%.+]] = ndarray.negative [[Q]]
  // CHECK-NEXT: [[B:%.+]] = ndarray.multiply %arg3, [[N]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.add [[A]], [[B]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.divide %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// A step function has a tangent of zero.
// CHECK-LABEL: @floor_divide(
func.func @floor_divide(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.floor_divide %arg0, %arg1
  // CHECK-NEXT: [[D:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.floor_divide %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx - dy floor(x / y)
// CHECK-LABEL: @remainder(
func.func @remainder(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.remainder %arg0, %arg1
  // CHECK-NEXT: [[Q:%.+]] = ndarray.floor_divide %arg0, %arg1
  // CHECK-NEXT: [[N:%.+]] = ndarray.negative [[Q]]
  // CHECK-NEXT: [[B:%.+]] = ndarray.multiply %arg3, [[N]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.add %arg2, [[B]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.remainder %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// The larger operand passes its tangent on, and a tie passes half of each.
// CHECK-LABEL: @maximum(
func.func @maximum(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.maximum %arg0, %arg1
  // CHECK-DAG: [[X_WINS:%.+]] = ndarray.compare lt %arg1, %arg0
  // CHECK-DAG: [[TIE:%.+]] = ndarray.compare eq
  // CHECK-DAG: [[HALF:%.+]] = ndarray.constant 5.000000e-01
  // CHECK: ndarray.select [[TIE]], [[HALF]],
  // CHECK: [[X_SHARE:%.+]] = ndarray.select [[X_WINS]],
  // CHECK-NEXT: [[A:%.+]] = ndarray.multiply %arg2, [[X_SHARE]]
  // CHECK: [[Y_WINS:%.+]] = ndarray.compare lt %arg0, %arg1
  // CHECK: [[Y_SHARE:%.+]] = ndarray.select [[Y_WINS]],
  // CHECK-NEXT: [[B:%.+]] = ndarray.multiply %arg3, [[Y_SHARE]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.add [[A]], [[B]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.maximum %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Likewise the smaller.
// CHECK-LABEL: @minimum(
func.func @minimum(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.minimum %arg0, %arg1
  // CHECK: [[X_WINS:%.+]] = ndarray.compare lt %arg0, %arg1
  // CHECK: [[X_SHARE:%.+]] = ndarray.select [[X_WINS]],
  // CHECK-NEXT: [[A:%.+]] = ndarray.multiply %arg2, [[X_SHARE]]
  // CHECK: [[Y_WINS:%.+]] = ndarray.compare lt %arg1, %arg0
  // CHECK: [[Y_SHARE:%.+]] = ndarray.select [[Y_WINS]],
  // CHECK-NEXT: [[B:%.+]] = ndarray.multiply %arg3, [[Y_SHARE]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.add [[A]], [[B]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.minimum %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Each tangent is selected, not multiplied by a mask, so a NaN on the other side stays there.
// CHECK-LABEL: @select(
func.func @select(%x: tensor<4xf32>, %y: tensor<4xf32>, %c: tensor<4xi1>) -> tensor<4xf32> {
  // CHECK: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: [[A:%.+]] = ndarray.select %arg2, %arg3, [[ZERO]]
  // CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: [[B:%.+]] = ndarray.select %arg2, [[ZERO]], %arg4
  // CHECK-NEXT: [[D:%.+]] = ndarray.add [[A]], [[B]]
  // CHECK-NEXT: return %0, [[D]] :
  %r = ndarray.select %c, %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx . y + x . dy
// CHECK-LABEL: @dot_general(
func.func @dot_general(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<f32> {
  // CHECK: [[A:%.+]] = ndarray.dot_general %arg2, %arg1
  // CHECK-NEXT: [[B:%.+]] = ndarray.dot_general %arg0, %arg3
  // CHECK-NEXT: [[D:%.+]] = ndarray.add [[A]], [[B]]
  // CHECK-NEXT: return %0, [[D]] :
  %r = ndarray.dot_general %x, %y batch [] by [] contract [0] by [0]
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  return %r : tensor<f32>
}
