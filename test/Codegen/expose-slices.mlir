// Which scatters become insertions.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg -tnp-expose-slices \
// RUN:   | FileCheck %s -implicit-check-not=ordered.scatter -implicit-check-not=insert_slice

!piece = tensor<4xf32>

// A pad, however little of the result it sets, since its zeros are yet to be computed.
// CHECK-LABEL: func.func @pad(
// CHECK: tensor.insert_slice %arg0 into %{{.+}}[1, 2] [2, 3] [1, 1]
func.func @pad(%x: tensor<2x3xf32>) -> tensor<8x8xf32> {
  %r = ndarray.pad %x starts [1, 2] steps [1, 1] : tensor<2x3xf32> -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

// Each piece of a concatenation.
// CHECK-LABEL: func.func @concat(
// CHECK: [[FIRST:%.+]] = tensor.insert_slice %arg0 into %{{.+}}[0] [4] [1]
// CHECK: [[R:%.+]] = tensor.insert_slice %arg1 into [[FIRST]][4] [2] [1]
// CHECK-NEXT: return [[R]]
func.func @concat(%a: tensor<4xf32>, %b: tensor<2xf32>) -> tensor<6xf32> {
  %r = ndarray.concat %a, %b axis 0 : (tensor<4xf32>, tensor<2xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// A long chain stays, since it would not fit into one kernel.
// CHECK-LABEL: func.func @long_chain(
// CHECK-COUNT-9: ordered.scatter
func.func @long_chain(%x: !piece) -> tensor<36xf32> {
  %r = ndarray.concat %x, %x, %x, %x, %x, %x, %x, %x, %x axis 0
      : (!piece, !piece, !piece, !piece, !piece, !piece, !piece, !piece, !piece)
      -> tensor<36xf32>
  return %r : tensor<36xf32>
}

// A large window of an argument.
// CHECK-LABEL: func.func @large_window(
// CHECK: tensor.insert_slice %arg1 into %arg0[1] [30] [1]
func.func @large_window(%a: tensor<32xf32>, %u: tensor<30xf32>) -> tensor<32xf32> {
  %i = ndarray.constant 1 : i64 -> tensor<i64>
  %r = ndarray.scatter set %a, %u[%i] axes [0]
      : (tensor<32xf32>, tensor<30xf32>, tensor<i64>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// A negative start counts from the end, and the window is moved to lie inside.
// CHECK-LABEL: func.func @clamped(
// CHECK: tensor.insert_slice %arg1 into %arg0[2] [30] [1]
func.func @clamped(%a: tensor<32xf32>, %u: tensor<30xf32>) -> tensor<32xf32> {
  %i = ndarray.constant -1 : i64 -> tensor<i64>
  %r = ndarray.scatter set %a, %u[%i] axes [0]
      : (tensor<32xf32>, tensor<30xf32>, tensor<i64>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// A small window of an argument stays, to be set in place.
// CHECK-LABEL: func.func @small_window(
// CHECK: ordered.scatter {{.*}}%arg0, %arg1[
func.func @small_window(%a: tensor<32xf32>, %u: tensor<2xf32>) -> tensor<32xf32> {
  %i = ndarray.constant 1 : i64 -> tensor<i64>
  %r = ndarray.scatter set %a, %u[%i] axes [0]
      : (tensor<32xf32>, tensor<2xf32>, tensor<i64>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// So does a window whose place is not known.
// CHECK-LABEL: func.func @unknown_start(
// CHECK: ordered.scatter {{.*}}%arg0, %arg1[
func.func @unknown_start(%a: tensor<32xf32>, %u: tensor<30xf32>, %i: tensor<i64>)
    -> tensor<32xf32> {
  %r = ndarray.scatter set %a, %u[%i] axes [0]
      : (tensor<32xf32>, tensor<30xf32>, tensor<i64>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// And one that combines with what was there.
// CHECK-LABEL: func.func @addition(
// CHECK: ordered.scatter {{.*}}%arg0, %arg1[
func.func @addition(%a: tensor<32xf32>, %u: tensor<30xf32>) -> tensor<32xf32> {
  %i = ndarray.constant 1 : i64 -> tensor<i64>
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<32xf32>, tensor<30xf32>, tensor<i64>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}
