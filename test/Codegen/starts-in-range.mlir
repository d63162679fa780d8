// Which starts of a gather in a loop are clamped.
// RUN: tnp-opt %s -tnp-ndarray-to-linalg | FileCheck %s

!index = tensor<i64>

// CHECK-LABEL: func.func @inside(
// CHECK-NOT: arith.minsi
// CHECK: return
func.func @inside(%x: tensor<9xf32>, %start: tensor<2xf32>) -> tensor<2xf32> {
  %one = ndarray.constant 1 : i64 -> !index
  %r = ndarray.for 7 (%start) : (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%unused: tensor<2xf32>, %i: !index):
    %next = ndarray.add %i, %one : !index
    %pair = ndarray.gather %x[%next] axes [0] : (tensor<9xf32>, !index) -> tensor<2xf32>
    ndarray.yield %pair : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// The last window would end beyond the array.
// CHECK-LABEL: func.func @one_too_far(
// CHECK: arith.minsi
// CHECK: return
func.func @one_too_far(%x: tensor<9xf32>, %start: tensor<2xf32>) -> tensor<2xf32> {
  %one = ndarray.constant 1 : i64 -> !index
  %r = ndarray.for 8 (%start) : (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%unused: tensor<2xf32>, %i: !index):
    %next = ndarray.add %i, %one : !index
    %pair = ndarray.gather %x[%next] axes [0] : (tensor<9xf32>, !index) -> tensor<2xf32>
    ndarray.yield %pair : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// The first start counts from the end.
// CHECK-LABEL: func.func @negative(
// CHECK: arith.select
// CHECK: return
func.func @negative(%x: tensor<9xf32>, %start: tensor<2xf32>) -> tensor<2xf32> {
  %one = ndarray.constant 1 : i64 -> !index
  %r = ndarray.for 7 (%start) : (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%unused: tensor<2xf32>, %i: !index):
    %last = ndarray.subtract %i, %one : !index
    %pair = ndarray.gather %x[%last] axes [0] : (tensor<9xf32>, !index) -> tensor<2xf32>
    ndarray.yield %pair : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}
