// Every op prints as it is written, and survives its generic form.
// RUN: tnp-opt %s | tnp-opt | FileCheck %s
// RUN: tnp-opt %s -mlir-print-op-generic | tnp-opt | FileCheck %s

// Binary ops name their one type once.
// CHECK-LABEL: @binary(
func.func @binary(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>,
    %arg2: tensor<4xi64>, %arg3: tensor<4xi64>) {
  // CHECK-NEXT: ndarray.add %arg0, %arg1 : tensor<4xf32>
  %0 = ndarray.add %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: ndarray.subtract %arg0, %arg1 : tensor<4xf32>
  %1 = ndarray.subtract %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: ndarray.multiply %arg0, %arg1 : tensor<4xf32>
  %2 = ndarray.multiply %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: ndarray.divide %arg0, %arg1 : tensor<4xf32>
  %3 = ndarray.divide %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: ndarray.floor_divide %arg0, %arg1 : tensor<4xf32>
  %4 = ndarray.floor_divide %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: ndarray.remainder %arg0, %arg1 : tensor<4xf32>
  %5 = ndarray.remainder %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: ndarray.maximum %arg0, %arg1 : tensor<4xf32>
  %6 = ndarray.maximum %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: ndarray.minimum %arg0, %arg1 : tensor<4xf32>
  %7 = ndarray.minimum %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: ndarray.random_bits %arg2, %arg3 : tensor<4xi64>
  %8 = ndarray.random_bits %arg2, %arg3 : tensor<4xi64>
  return
}

// So do unary ops.
// CHECK-LABEL: @unary(
func.func @unary(%arg0: tensor<4xf64>) {
  // CHECK-NEXT: ndarray.negative %arg0 : tensor<4xf64>
  %0 = ndarray.negative %arg0 : tensor<4xf64>
  // CHECK-NEXT: ndarray.abs %arg0 : tensor<4xf64>
  %1 = ndarray.abs %arg0 : tensor<4xf64>
  // CHECK-NEXT: ndarray.exp %arg0 : tensor<4xf64>
  %2 = ndarray.exp %arg0 : tensor<4xf64>
  // CHECK-NEXT: ndarray.log %arg0 : tensor<4xf64>
  %3 = ndarray.log %arg0 : tensor<4xf64>
  // CHECK-NEXT: ndarray.tanh %arg0 : tensor<4xf64>
  %4 = ndarray.tanh %arg0 : tensor<4xf64>
  // CHECK-NEXT: ndarray.sqrt %arg0 : tensor<4xf64>
  %5 = ndarray.sqrt %arg0 : tensor<4xf64>
  return
}

// The bool type of a comparison or a condition is implied.
// CHECK-LABEL: @conditions(
func.func @conditions(%arg0: tensor<4xi32>, %arg1: tensor<4xi32>, %arg2: tensor<4xi1>) {
  // CHECK-NEXT: ndarray.compare eq %arg0, %arg1 : tensor<4xi32>
  %0 = ndarray.compare eq %arg0, %arg1 : tensor<4xi32>
  // CHECK-NEXT: ndarray.compare ne %arg0, %arg1 : tensor<4xi32>
  %1 = ndarray.compare ne %arg0, %arg1 : tensor<4xi32>
  // CHECK-NEXT: ndarray.compare lt %arg0, %arg1 : tensor<4xi32>
  %2 = ndarray.compare lt %arg0, %arg1 : tensor<4xi32>
  // CHECK-NEXT: ndarray.compare le %arg0, %arg1 : tensor<4xi32>
  %3 = ndarray.compare le %arg0, %arg1 : tensor<4xi32>
  // CHECK-NEXT: ndarray.compare gt %arg0, %arg1 : tensor<4xi32>
  %4 = ndarray.compare gt %arg0, %arg1 : tensor<4xi32>
  // CHECK-NEXT: ndarray.compare ge %arg0, %arg1 : tensor<4xi32>
  %5 = ndarray.compare ge %arg0, %arg1 : tensor<4xi32>
  // CHECK-NEXT: ndarray.select %arg2, %arg0, %arg1 : tensor<4xi32>
  %6 = ndarray.select %arg2, %arg0, %arg1 : tensor<4xi32>
  return
}

// There are constants of each dtype, and of no axes or no elements.
// CHECK-LABEL: @sources(
func.func @sources() {
  // CHECK-NEXT: ndarray.constant true -> tensor<2xi1>
  %0 = ndarray.constant true -> tensor<2xi1>
  // CHECK-NEXT: ndarray.constant 255 : ui8 -> tensor<2xui8>
  %1 = ndarray.constant 255 : ui8 -> tensor<2xui8>
  // CHECK-NEXT: ndarray.constant -1 : i32 -> tensor<i32>
  %2 = ndarray.constant -1 : i32 -> tensor<i32>
  // CHECK-NEXT: ndarray.constant 7 : i64 -> tensor<0xi64>
  %3 = ndarray.constant 7 : i64 -> tensor<0xi64>
  // CHECK-NEXT: ndarray.constant -0.000000e+00 : f32 -> tensor<2x3xf32>
  %4 = ndarray.constant -0.000000e+00 : f32 -> tensor<2x3xf32>
  // CHECK-NEXT: ndarray.constant 0x7FF0000000000000 : f64 -> tensor<2xf64>
  %5 = ndarray.constant 0x7FF0000000000000 : f64 -> tensor<2xf64>
  // CHECK-NEXT: ndarray.iota : tensor<4xi64>
  %6 = ndarray.iota : tensor<4xi64>
  return
}

// Ops that change the type name both.
// CHECK-LABEL: @movement(
func.func @movement(%arg0: tensor<6xf32>, %arg1: tensor<2x3xf32>) {
  // CHECK-NEXT: ndarray.convert %arg0 : tensor<6xf32> -> tensor<6xui8>
  %0 = ndarray.convert %arg0 : tensor<6xf32> -> tensor<6xui8>
  // CHECK-NEXT: ndarray.broadcast %arg0 axes [1] : tensor<6xf32> -> tensor<2x6xf32>
  %1 = ndarray.broadcast %arg0 axes [1] : tensor<6xf32> -> tensor<2x6xf32>
  // CHECK-NEXT: ndarray.reshape %arg0 : tensor<6xf32> -> tensor<2x3xf32>
  %2 = ndarray.reshape %arg0 : tensor<6xf32> -> tensor<2x3xf32>
  // CHECK-NEXT: ndarray.transpose %arg1 permutation [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %3 = ndarray.transpose %arg1 permutation [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  // CHECK-NEXT: ndarray.slice %arg0 starts [5] steps [-2] : tensor<6xf32> -> tensor<3xf32>
  %4 = ndarray.slice %arg0 starts [5] steps [-2] : tensor<6xf32> -> tensor<3xf32>
  // CHECK-NEXT: ndarray.slice %arg0 starts [9] steps [1] : tensor<6xf32> -> tensor<0xf32>
  %5 = ndarray.slice %arg0 starts [9] steps [1] : tensor<6xf32> -> tensor<0xf32>
  // CHECK-NEXT: ndarray.pad %arg0 starts [1] steps [2] : tensor<6xf32> -> tensor<12xf32>
  %6 = ndarray.pad %arg0 starts [1] steps [2] : tensor<6xf32> -> tensor<12xf32>
  return
}

// Reductions name their combiner.
// CHECK-LABEL: @reductions(
func.func @reductions(%arg0: tensor<2x3xi32>) {
  // CHECK-NEXT: ndarray.reduce sum %arg0 axes [1] : tensor<2x3xi32> -> tensor<2xi64>
  %0 = ndarray.reduce sum %arg0 axes [1] : tensor<2x3xi32> -> tensor<2xi64>
  // CHECK-NEXT: ndarray.reduce prod %arg0 axes [0] : tensor<2x3xi32> -> tensor<3xi32>
  %1 = ndarray.reduce prod %arg0 axes [0] : tensor<2x3xi32> -> tensor<3xi32>
  // CHECK-NEXT: ndarray.reduce max %arg0 axes [0, 1] : tensor<2x3xi32> -> tensor<i32>
  %2 = ndarray.reduce max %arg0 axes [0, 1] : tensor<2x3xi32> -> tensor<i32>
  // CHECK-NEXT: ndarray.reduce min %arg0 axes [] : tensor<2x3xi32> -> tensor<2x3xi32>
  %3 = ndarray.reduce min %arg0 axes [] : tensor<2x3xi32> -> tensor<2x3xi32>
  // CHECK-NEXT: ndarray.arg_reduce max %arg0 axis 1 : tensor<2x3xi32> -> tensor<2xi64>
  %4 = ndarray.arg_reduce max %arg0 axis 1 : tensor<2x3xi32> -> tensor<2xi64>
  // CHECK-NEXT: ndarray.arg_reduce min %arg0 axis 0 : tensor<2x3xi32> -> tensor<3xi64>
  %5 = ndarray.arg_reduce min %arg0 axis 0 : tensor<2x3xi32> -> tensor<3xi64>
  return
}

// A product pairs the axes of its operands.
// CHECK-LABEL: @dot_general(
func.func @dot_general(%arg0: tensor<5x2x3xf32>, %arg1: tensor<3x5x4xf32>) {
  // CHECK-NEXT: ndarray.dot_general %arg0, %arg1 batch [0] by [1] contract [2] by [0]
  // CHECK-SAME: : (tensor<5x2x3xf32>, tensor<3x5x4xf32>) -> tensor<5x2x4xf32>
  %0 = ndarray.dot_general %arg0, %arg1 batch [0] by [1] contract [2] by [0]
      : (tensor<5x2x3xf32>, tensor<3x5x4xf32>) -> tensor<5x2x4xf32>
  return
}

// Starts stand in brackets, and flags before the operands.
// CHECK-LABEL: @indexed(
func.func @indexed(%arg0: tensor<4xf32>, %arg1: tensor<i64>) {
  // CHECK: ndarray.concat %arg0, %arg0 axis 0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %0 = ndarray.concat %arg0, %arg0 axis 0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  // CHECK: ndarray.gather unique %arg0[%arg1] axes [0]
  // CHECK-SAME: : (tensor<4xf32>, tensor<i64>) -> tensor<2xf32>
  %1 = ndarray.gather unique %arg0[%arg1] axes [0] : (tensor<4xf32>, tensor<i64>) -> tensor<2xf32>
  // CHECK: ndarray.scatter max unique %arg0, %arg0[%arg1] axes [0]
  %2 = ndarray.scatter max unique %arg0, %arg0[%arg1] axes [0]
      : (tensor<4xf32>, tensor<4xf32>, tensor<i64>) -> tensor<4xf32>
  // CHECK: ndarray.sort positions %arg0 : tensor<4xf32> -> tensor<4xi64>
  %3 = ndarray.sort positions %arg0 : tensor<4xf32> -> tensor<4xi64>
  // CHECK: ndarray.cumulative prod %arg0 axis 0 : tensor<4xf32>
  %4 = ndarray.cumulative prod %arg0 axis 0 : tensor<4xf32>
  // CHECK: ndarray.bitcast %arg0 : tensor<4xf32> -> tensor<4xi32>
  %5 = ndarray.bitcast %arg0 : tensor<4xf32> -> tensor<4xi32>
  // CHECK: ndarray.check %arg1 from -3 to 2 index_error "{} is out" : tensor<i64>
  ndarray.check %arg1 from -3 to 2 index_error "{} is out" : tensor<i64>
  return
}

// A loop may carry nothing, and a custom op may have no rule.
// CHECK-LABEL: @control(
func.func @control(%arg0: tensor<i1>) {
  // CHECK: ndarray.cond %arg0 -> (tensor<i1>) {
  %0 = ndarray.cond %arg0 -> (tensor<i1>) {
    ndarray.yield %arg0 : tensor<i1>
  } else {
    ndarray.yield %arg0 : tensor<i1>
  }
  // CHECK: ndarray.for 3() : () -> () {
  ndarray.for 3() : () -> () {
  ^bb0(%i: tensor<i64>):
    ndarray.yield
  }
  // CHECK: ndarray.while(%arg0) : (tensor<i1>) -> tensor<i1> {
  %1 = ndarray.while(%arg0) : (tensor<i1>) -> tensor<i1> {
  ^bb0(%go: tensor<i1>):
    ndarray.yield %go : tensor<i1>
  }
  // CHECK: ndarray.custom() : () -> () {
  ndarray.custom() : () -> () {
    ndarray.yield
  } jvp {
  }
  return
}

// A copy says whether it is dense.
// CHECK-LABEL: @copy(
func.func @copy(%arg0: tensor<4xf32>) {
  // CHECK-NEXT: ndarray.copy %arg0 : tensor<4xf32>
  %0 = ndarray.copy %arg0 : tensor<4xf32>
  // CHECK-NEXT: ndarray.copy dense %arg0 : tensor<4xf32>
  %1 = ndarray.copy dense %arg0 : tensor<4xf32>
  return
}
