// How ops are moved and respelled before lowering.
// RUN: tnp-opt %s -tnp-arrange-ops | FileCheck %s

// A view is made again in the region that uses it, but arithmetic stays outside.
// CHECK-LABEL: func.func @sinks(
// CHECK-NEXT: [[E:%.+]] = ndarray.exp
// CHECK: ^bb0(
// CHECK-NEXT: [[ALL:%.+]] = ndarray.broadcast [[E]]
// CHECK-NEXT: ndarray.add %arg2, [[ALL]]
func.func @sinks(%x: tensor<f32>, %v: tensor<4xf32>) -> tensor<4xf32> {
  %e = ndarray.exp %x : tensor<f32>
  %all = ndarray.broadcast %e axes [] : tensor<f32> -> tensor<4xf32>
  %r = ndarray.for 3 (%v) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%c: tensor<4xf32>, %i: tensor<i64>):
    %n = ndarray.add %c, %all : tensor<4xf32>
    ndarray.yield %n : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// A read of the old array moves above the update, with what it needs.
// CHECK-LABEL: func.func @hoists(
// CHECK-NEXT: ndarray.negative
// CHECK-NEXT: ndarray.gather
// CHECK-NEXT: ndarray.scatter
func.func @hoists(%a: tensor<4xf32>, %u: tensor<1xf32>, %i: tensor<i64>) {
  %r = ndarray.scatter set %a, %u[%i] axes [0]
      : (tensor<4xf32>, tensor<1xf32>, tensor<i64>) -> tensor<4xf32>
  %j = ndarray.negative %i : tensor<i64>
  %old = ndarray.gather %a[%j] axes [0] : (tensor<4xf32>, tensor<i64>) -> tensor<1xf32>
  return
}

// An addition to a large, fixed window reads the window, adds, and sets it.
// CHECK-LABEL: func.func @large_addition(
// CHECK: [[OLD:%.+]] = ndarray.slice %arg0 starts [1] steps [1]
// CHECK-NEXT: [[SUM:%.+]] = ndarray.add [[OLD]], %arg1
// CHECK-NEXT: ndarray.scatter set %arg0, [[SUM]][
func.func @large_addition(%a: tensor<32xf32>, %u: tensor<30xf32>) -> tensor<32xf32> {
  %i = ndarray.constant 1 : i64 -> tensor<i64>
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<32xf32>, tensor<30xf32>, tensor<i64>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// One to a small window stays.
// CHECK-LABEL: func.func @small_addition(
// CHECK: ndarray.scatter sum %arg0, %arg1[
func.func @small_addition(%a: tensor<32xf32>, %u: tensor<2xf32>) -> tensor<32xf32> {
  %i = ndarray.constant 1 : i64 -> tensor<i64>
  %r = ndarray.scatter sum %a, %u[%i] axes [0]
      : (tensor<32xf32>, tensor<2xf32>, tensor<i64>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// A carry that moves to another's place is copied. One that keeps its place is not.
// CHECK-LABEL: func.func @moved_carry(
// CHECK: ^bb0([[BEFORE:%.+]]: tensor<4xf32>, [[NOW:%.+]]: tensor<4xf32>, [[SAME:%arg3]]:
// CHECK-NEXT: [[NEXT:%.+]] = ndarray.add [[BEFORE]], [[NOW]]
// CHECK-NEXT: [[COPY:%.+]] = ndarray.transpose [[NOW]] permutation [0]
// CHECK-NEXT: ndarray.yield [[COPY]], [[NEXT]], [[SAME]]
func.func @moved_carry(%v: tensor<4xf32>) -> tensor<4xf32> {
  %r:3 = ndarray.for 3 (%v, %v, %v) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
      -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%before: tensor<4xf32>, %now: tensor<4xf32>, %same: tensor<4xf32>, %i: tensor<i64>):
    %next = ndarray.add %before, %now : tensor<4xf32>
    ndarray.yield %now, %next, %same : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  }
  return %r#1 : tensor<4xf32>
}

// A large result that only a cond uses is computed in its branches.
// CHECK-LABEL: func.func @branches(
// CHECK-NEXT: ndarray.exp
// CHECK-NEXT: ndarray.cond
// CHECK-NEXT: ndarray.sin
// CHECK-NEXT: ndarray.negative
// CHECK: } else {
// CHECK-NEXT: ndarray.sin
func.func @branches(%p: tensor<i1>, %x: tensor<99999xf32>)
    -> (tensor<99999xf32>, tensor<99999xf32>) {
  %e = ndarray.exp %x : tensor<99999xf32>
  %s = ndarray.sin %e : tensor<99999xf32>
  %r = ndarray.cond %p -> (tensor<99999xf32>) {
    %n = ndarray.negative %s : tensor<99999xf32>
    ndarray.yield %n : tensor<99999xf32>
  } else {
    ndarray.yield %s : tensor<99999xf32>
  }
  return %r, %e : tensor<99999xf32>, tensor<99999xf32>
}

// A gather of a large, fixed window is a slice. A small one stays.
// CHECK-LABEL: func.func @fixed_window(
// CHECK: ndarray.slice %arg0 starts [1] steps [1] : tensor<100xf32> -> tensor<98xf32>
// CHECK: ndarray.gather %arg0{{.+}} -> tensor<2xf32>
func.func @fixed_window(%a: tensor<100xf32>) -> (tensor<98xf32>, tensor<2xf32>) {
  %one = ndarray.constant 1 : i64 -> tensor<i64>
  %most = ndarray.gather %a[%one] axes [0] : (tensor<100xf32>, tensor<i64>) -> tensor<98xf32>
  %few = ndarray.gather %a[%one] axes [0] : (tensor<100xf32>, tensor<i64>) -> tensor<2xf32>
  return %most, %few : tensor<98xf32>, tensor<2xf32>
}

// Two updates of one large constant each get their own, so neither needs a copy.
// CHECK-LABEL: func.func @shared_zeros(
// CHECK: [[SHARED:%.+]] = ndarray.constant 0
// CHECK-NEXT: [[OWN:%.+]] = ndarray.constant 0
// CHECK-NEXT: ndarray.scatter set [[OWN]]
// CHECK-NEXT: ndarray.scatter sum [[SHARED]]
!long = tensor<99999xf32>
func.func @shared_zeros(%u: tensor<1xf32>, %i: tensor<i64>) -> (!long, !long) {
  %zeros = ndarray.constant 0.0 : f32 -> !long
  %a = ndarray.scatter set %zeros, %u[%i] axes [0] : (!long, tensor<1xf32>, tensor<i64>) -> !long
  %b = ndarray.scatter sum %zeros, %u[%i] axes [0] : (!long, tensor<1xf32>, tensor<i64>) -> !long
  return %a, %b : !long, !long
}
