// The folds. Those that would change a result are in no-fold.mlir.
// RUN: tnp-opt %s -canonicalize | FileCheck %s

// Adding -0.0 changes nothing, on either side.
// CHECK-LABEL: @add_negative_zero(
func.func @add_negative_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %arg0 :
  %k = ndarray.constant -0.0 : f32 -> tensor<4xf32>
  %a = ndarray.add %x, %k : tensor<4xf32>
  %r = ndarray.add %k, %a : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Integers have only one zero.
// CHECK-LABEL: @add_integer_zero(
func.func @add_integer_zero(%x: tensor<4xi32>) -> tensor<4xi32> {
  // CHECK-NEXT: return %arg0 :
  %k = ndarray.constant 0 : i32 -> tensor<4xi32>
  %r = ndarray.add %x, %k : tensor<4xi32>
  return %r : tensor<4xi32>
}

// Subtracting +0.0 changes nothing.
// CHECK-LABEL: @subtract_zero(
func.func @subtract_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %arg0 :
  %k = ndarray.constant 0.0 : f32 -> tensor<4xf32>
  %r = ndarray.subtract %x, %k : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Multiplying by 1 changes nothing, on either side.
// CHECK-LABEL: @multiply_one(
func.func @multiply_one(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %arg0 :
  %k = ndarray.constant 1.0 : f32 -> tensor<4xf32>
  %a = ndarray.multiply %x, %k : tensor<4xf32>
  %r = ndarray.multiply %k, %a : tensor<4xf32>
  return %r : tensor<4xf32>
}

// An unsigned 1 is recognized too.
// CHECK-LABEL: @multiply_unsigned_one(
func.func @multiply_unsigned_one(%x: tensor<4xui8>) -> tensor<4xui8> {
  // CHECK-NEXT: return %arg0 :
  %k = ndarray.constant 1 : ui8 -> tensor<4xui8>
  %r = ndarray.multiply %x, %k : tensor<4xui8>
  return %r : tensor<4xui8>
}

// Dividing by 1 changes nothing.
// CHECK-LABEL: @divide_one(
func.func @divide_one(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK-NEXT: return %arg0 :
  %k = ndarray.constant 1.0 : f64 -> tensor<4xf64>
  %r = ndarray.divide %x, %k : tensor<4xf64>
  return %r : tensor<4xf64>
}

// Two negations cancel.
// CHECK-LABEL: @negative_twice(
func.func @negative_twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %arg0 :
  %a = ndarray.negative %x : tensor<4xf32>
  %r = ndarray.negative %a : tensor<4xf32>
  return %r : tensor<4xf32>
}

// A constant condition picks its operand.
// CHECK-LABEL: @select_constant(
func.func @select_constant(%x: tensor<4xf32>, %y: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  // CHECK-NEXT: return %arg0, %arg1 :
  %yes = ndarray.constant true -> tensor<4xi1>
  %no = ndarray.constant false -> tensor<4xi1>
  %a = ndarray.select %yes, %x, %y : tensor<4xf32>
  %b = ndarray.select %no, %x, %y : tensor<4xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}

// There is no choice between a value and itself.
// CHECK-LABEL: @select_same(
func.func @select_same(%c: tensor<4xi1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %arg1 :
  %r = ndarray.select %c, %x, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// A conversion to the same dtype goes.
// CHECK-LABEL: @convert_same(
func.func @convert_same(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %arg0 :
  %r = ndarray.convert %x : tensor<4xf32> -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A float constant is truncated.
// CHECK-LABEL: @convert_truncates(
func.func @convert_truncates() -> tensor<4xi32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant -2 : i32 -> tensor<4xi32>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant -2.75 : f32 -> tensor<4xf32>
  %r = ndarray.convert %k : tensor<4xf32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// A float constant saturates.
// CHECK-LABEL: @convert_saturates(
func.func @convert_saturates() -> tensor<4xui8> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant 255 : ui8 -> tensor<4xui8>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 300.0 : f32 -> tensor<4xf32>
  %r = ndarray.convert %k : tensor<4xf32> -> tensor<4xui8>
  return %r : tensor<4xui8>
}

// NaN becomes 0.
// CHECK-LABEL: @convert_nan(
func.func @convert_nan() -> tensor<4xi32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant 0 : i32 -> tensor<4xi32>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 0x7FC00000 : f32 -> tensor<4xf32>
  %r = ndarray.convert %k : tensor<4xf32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// An integer constant wraps.
// CHECK-LABEL: @convert_wraps(
func.func @convert_wraps() -> tensor<4xui8> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant 254 : ui8 -> tensor<4xui8>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant -2 : i32 -> tensor<4xi32>
  %r = ndarray.convert %k : tensor<4xi32> -> tensor<4xui8>
  return %r : tensor<4xui8>
}

// An unsigned constant stays positive.
// CHECK-LABEL: @convert_unsigned(
func.func @convert_unsigned() -> tensor<4xi32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant 200 : i32 -> tensor<4xi32>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 200 : ui8 -> tensor<4xui8>
  %r = ndarray.convert %k : tensor<4xui8> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// Any constant but zero is true.
// CHECK-LABEL: @convert_to_bool(
func.func @convert_to_bool() -> tensor<4xi1> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant true -> tensor<4xi1>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 256 : i32 -> tensor<4xi32>
  %r = ndarray.convert %k : tensor<4xi32> -> tensor<4xi1>
  return %r : tensor<4xi1>
}

// True is 1.
// CHECK-LABEL: @convert_from_bool(
func.func @convert_from_bool() -> tensor<4xi32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant 1 : i32 -> tensor<4xi32>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant true -> tensor<4xi1>
  %r = ndarray.convert %k : tensor<4xi1> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// Each view of a constant is the constant.
// CHECK-LABEL: @views_of_constant(
func.func @views_of_constant() -> tensor<5xi32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant 7 : i32 -> tensor<5xi32>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 7 : i32 -> tensor<4xi32>
  %a = ndarray.broadcast %k axes [1] : tensor<4xi32> -> tensor<3x4xi32>
  %b = ndarray.transpose %a permutation [1, 0] : tensor<3x4xi32> -> tensor<4x3xi32>
  %c = ndarray.reshape %b : tensor<4x3xi32> -> tensor<12xi32>
  %r = ndarray.slice %c starts [1] steps [2] : tensor<12xi32> -> tensor<5xi32>
  return %r : tensor<5xi32>
}

// A view or pad that moves nothing goes.
// CHECK-LABEL: @identity_views(
func.func @identity_views(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // CHECK-NEXT: return %arg0 :
  %a = ndarray.broadcast %x axes [0, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  %b = ndarray.transpose %a permutation [0, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  %c = ndarray.reshape %b : tensor<2x3xf32> -> tensor<2x3xf32>
  %d = ndarray.slice %c starts [0, 0] steps [1, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  %r = ndarray.pad %d starts [0, 0] steps [1, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// Two broadcasts become one.
// CHECK-LABEL: @broadcast_twice(
func.func @broadcast_twice(%x: tensor<3xf32>) -> tensor<2x5x3xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.broadcast %arg0 axes [2] :
  // CHECK-NEXT: return [[R]]
  %a = ndarray.broadcast %x axes [1] : tensor<3xf32> -> tensor<2x3xf32>
  %r = ndarray.broadcast %a axes [0, 2] : tensor<2x3xf32> -> tensor<2x5x3xf32>
  return %r : tensor<2x5x3xf32>
}

// Two reshapes become one.
// CHECK-LABEL: @reshape_twice(
func.func @reshape_twice(%x: tensor<6xf32>) -> tensor<3x2xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.reshape %arg0 :
  // CHECK-NEXT: return [[R]]
  %a = ndarray.reshape %x : tensor<6xf32> -> tensor<2x3xf32>
  %r = ndarray.reshape %a : tensor<2x3xf32> -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// Two transposes compose, in the right order.
// CHECK-LABEL: @transpose_twice(
func.func @transpose_twice(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.transpose %arg0 permutation [1, 2, 0] :
  // CHECK-NEXT: return [[R]]
  %a = ndarray.transpose %x permutation [1, 0, 2] : tensor<2x3x4xf32> -> tensor<3x2x4xf32>
  %r = ndarray.transpose %a permutation [0, 2, 1] : tensor<3x2x4xf32> -> tensor<3x4x2xf32>
  return %r : tensor<3x4x2xf32>
}

// Two slices compose.
// CHECK-LABEL: @slice_twice(
func.func @slice_twice(%x: tensor<20xf32>) -> tensor<3xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.slice %arg0 starts [15] steps [-6] :
  // CHECK-NEXT: return [[R]]
  %a = ndarray.slice %x starts [1] steps [2] : tensor<20xf32> -> tensor<9xf32>
  %r = ndarray.slice %a starts [7] steps [-3] : tensor<9xf32> -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// A step that is never taken is not multiplied, as it could overflow.
// CHECK-LABEL: @slice_unused_step(
func.func @slice_unused_step(%x: tensor<20xf32>) -> tensor<1xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.slice %arg0 starts [7] steps [1] :
  // CHECK-NEXT: return [[R]]
  %a = ndarray.slice %x starts [1] steps [2] : tensor<20xf32> -> tensor<9xf32>
  %r = ndarray.slice %a starts [3] steps [9223372036854775807] : tensor<9xf32> -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// Nor is the start of an empty slice.
// CHECK-LABEL: @slice_unused_start(
func.func @slice_unused_start(%x: tensor<20xf32>) -> tensor<0xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.slice %arg0 starts [0] steps [1] :
  // CHECK-NEXT: return [[R]]
  %a = ndarray.slice %x starts [1] steps [2] : tensor<20xf32> -> tensor<9xf32>
  %r = ndarray.slice %a starts [9223372036854775807] steps [1] : tensor<9xf32> -> tensor<0xf32>
  return %r : tensor<0xf32>
}

// Zeros among zeros are a constant.
// CHECK-LABEL: @pad_zeros(
func.func @pad_zeros() -> tensor<6xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.constant 0.000000e+00 : f32 -> tensor<6xf32>
  // CHECK-NEXT: return [[R]]
  %k = ndarray.constant 0.0 : f32 -> tensor<4xf32>
  %r = ndarray.pad %k starts [1] steps [1] : tensor<4xf32> -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// A tensor has no layout and no device, so nothing tells a copy from its operand.
// CHECK-LABEL: @copy(
func.func @copy(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %arg0 :
  %a = ndarray.copy %x : tensor<4xf32>
  %r = ndarray.copy dense %a : tensor<4xf32>
  return %r : tensor<4xf32>
}
