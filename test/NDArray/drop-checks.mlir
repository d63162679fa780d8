// The checks that cannot fail.
// RUN: tnp-opt %s -ndarray-drop-checks | FileCheck %s -implicit-check-not=ndarray.check

// The index of a for is less than its number of iterations.
// CHECK-LABEL: func.func @index(
// CHECK: ndarray.check {{.*}} "too high"
// CHECK: ndarray.check {{.*}} "too low"
func.func @index() {
  ndarray.for 3 () : () -> () {
  ^bb0(%i: tensor<i64>):
    ndarray.check %i from 0 to 2 index_error "proven" : tensor<i64>
    ndarray.check %i from 0 to 1 index_error "too high" : tensor<i64>
    ndarray.check %i from 1 to 2 index_error "too low" : tensor<i64>
    ndarray.yield
  }
  return
}

// A remainder is bounded by a positive divisor, but a sum that may wrap is not bounded.
// CHECK-LABEL: func.func @arithmetic(
// CHECK: ndarray.add
// CHECK-NEXT: ndarray.check {{.*}} "wraps"
func.func @arithmetic(%x: tensor<i64>) {
  %four = ndarray.constant 4 : i64 -> tensor<i64>
  %r = ndarray.remainder %x, %four : tensor<i64>
  ndarray.check %r from 0 to 3 index_error "proven" : tensor<i64>
  %large = ndarray.maximum %x, %four : tensor<i64>
  %sum = ndarray.add %large, %four : tensor<i64>
  ndarray.check %sum from 0 to 9223372036854775807 value_error "wraps" : tensor<i64>
  return
}
