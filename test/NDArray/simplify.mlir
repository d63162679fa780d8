// Which ops are merged. fold.mlir has the folds.
// RUN: tnp-opt %s -ndarray-simplify | FileCheck %s

!f = tensor<f32>

// A branch may use what is above it, but nothing may use what is in a branch.
// CHECK-LABEL: func.func @scopes(
// CHECK-NEXT: %[[SIN:.*]] = ndarray.sin
// CHECK-NEXT: ndarray.cond
// CHECK-NEXT: ndarray.yield %[[SIN]]
// CHECK-NEXT: else
// CHECK-NEXT: ndarray.cos
// CHECK: ndarray.cos
func.func @scopes(%p: tensor<i1>, %x: !f) -> (!f, !f, !f) {
  %a = ndarray.sin %x : !f
  %r = ndarray.cond %p -> (!f) {
    %b = ndarray.sin %x : !f
    ndarray.yield %b : !f
  } else {
    %c = ndarray.cos %x : !f
    ndarray.yield %c : !f
  }
  %d = ndarray.cos %x : !f
  return %a, %r, %d : !f, !f, !f
}

// CHECK-LABEL: func.func @equal_regions(
// CHECK-NEXT: %[[R:.*]] = ndarray.checkpoint
// CHECK: return %[[R]], %[[R]]
func.func @equal_regions(%x: !f) -> (!f, !f) {
  %a = ndarray.checkpoint -> (!f) {
    %y = ndarray.sin %x : !f
    ndarray.yield %y : !f
  }
  %b = ndarray.checkpoint -> (!f) {
    %y = ndarray.sin %x : !f
    ndarray.yield %y : !f
  }
  return %a, %b : !f, !f
}

// CHECK-LABEL: func.func @effects_stay(
// CHECK-COUNT-2: ndarray.check %
func.func @effects_stay(%i: tensor<i64>) {
  ndarray.checkpoint {
    ndarray.check %i from 0 to 1 value_error "no" : tensor<i64>
    ndarray.yield
  }
  ndarray.checkpoint {
    ndarray.check %i from 0 to 1 value_error "no" : tensor<i64>
    ndarray.yield
  }
  return
}

// An op that nothing uses draws no work out of a branch.
// CHECK-LABEL: func.func @unused(
// CHECK-NEXT: ndarray.cond
// CHECK-NEXT: ndarray.sin
func.func @unused(%p: tensor<i1>, %x: !f) -> !f {
  %unused = ndarray.sin %x : !f
  %r = ndarray.cond %p -> (!f) {
    %sin = ndarray.sin %x : !f
    ndarray.yield %sin : !f
  } else {
    ndarray.yield %x : !f
  }
  return %r : !f
}
