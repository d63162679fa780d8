// The checks that cannot fail, whatever the extents are at run time.
// RUN: tnp-opt %s -ndarray-drop-checks | FileCheck %s -implicit-check-not=ndarray.check

#n = #ndarray.symbol<open 0 estimate 8>
#m = #ndarray.symbol<open 1 estimate 8 bound 64>
#i = #ndarray.symbol<computed 2 from 0 to #n - 1>
!i = tensor<i64>
!n = tensor<?xi64, #ndarray.extents<#n>>

// CHECK-LABEL: func.func @iota(
// CHECK: ndarray.check {{.*}} "another axis"
// CHECK: ndarray.check {{.*}} "too high"
func.func @iota() {
  %all = ndarray.iota : !n
  ndarray.check %all from -#n to #n - 1 index_error "proven" : !n
  ndarray.check %all from -#m to #m - 1 index_error "another axis" : !n
  ndarray.check %all from -#n to #n - 2 index_error "too high" : !n
  return
}

// The last position exists only if the axis is not empty.
// CHECK-LABEL: func.func @extent(
// CHECK: ndarray.check {{.*}} "may be empty"
// CHECK: ndarray.check {{.*}} "above the bound"
func.func @extent() {
  %last = ndarray.extent #m - 1
  ndarray.check %last from -1 to #m - 1 index_error "proven" : !i
  ndarray.check %last from 0 to #m - 1 index_error "may be empty" : !i
  ndarray.check %last from -1 to 63 index_error "proven" : !i
  ndarray.check %last from -1 to 62 index_error "above the bound" : !i
  return
}

// Inside a loop, its number of iterations is positive.
// CHECK-LABEL: func.func @index(
// CHECK: ndarray.check {{.*}} "too high"
func.func @index() {
  %one = ndarray.constant 1 : i64 -> !i
  ndarray.for pos(#n - 1) () : () -> () {
  ^bb0(%i: !i):
    %next = ndarray.add %i, %one : !i
    ndarray.check %next from 0 to #n - 1 index_error "proven" : !i
    ndarray.check %next from 0 to #n - 2 index_error "too high" : !i
    ndarray.check %one from 0 to #n - 1 index_error "proven" : !i
    ndarray.yield
  }
  return
}

// A remainder by 0 is 0, which is no position in an empty axis.
// CHECK-LABEL: func.func @periodic(
// CHECK: ndarray.check {{.*}} "may be empty"
func.func @periodic(%x: !i) {
  %n = ndarray.extent #n
  %outside = ndarray.remainder %x, %n : !i
  ndarray.check %outside from 0 to #n - 1 index_error "may be empty" : !i
  ndarray.for #n () : () -> () {
  ^bb0(%i: !i):
    %inside = ndarray.remainder %x, %n : !i
    ndarray.check %inside from 0 to #n - 1 index_error "proven" : !i
    ndarray.yield
  }
  return
}

// CHECK-LABEL: func.func @row_major(
func.func @row_major() {
  %m = ndarray.extent #m
  ndarray.for #n () : () -> () {
  ^bb0(%i: !i):
    %row = ndarray.multiply %i, %m : !i
    ndarray.for #m () : () -> () {
    ^bb0(%j: !i):
      %flat = ndarray.add %row, %j : !i
      ndarray.check %flat from 0 to #n * #m - 1 index_error "proven" : !i
      ndarray.yield
    }
    ndarray.yield
  }
  return
}

// A symbol is its operand, unless that may be clamped.
// CHECK-LABEL: func.func @bound(
// CHECK: ndarray.check {{.*}} "not below itself"
// CHECK: ndarray.check {{.*}} "may be clamped"
func.func @bound(%x: !i) {
  ndarray.for #n () : () -> () {
  ^bb0(%i: !i):
    ndarray.with_extents [#i] (%i) {
      ndarray.check %i from 0 to #i index_error "proven" : !i
      ndarray.check %i from 0 to #i - 1 index_error "not below itself" : !i
      ndarray.for #i () : () -> () {
      ^bb0(%j: !i):
        %distance = ndarray.subtract %i, %j : !i
        ndarray.check %distance from 1 to #n - 1 index_error "proven" : !i
        ndarray.yield
      }
      ndarray.yield
    }
    ndarray.with_extents [#i] (%x) {
      ndarray.check %i from 0 to #i index_error "may be clamped" : !i
      ndarray.yield
    }
    ndarray.yield
  }
  return
}

// A product that may wrap can be negative, and its maximum with 0 can then be anything.
// CHECK-LABEL: func.func @wraps(
// CHECK: ndarray.check {{.*}} "may wrap"
func.func @wraps() {
  %zero = ndarray.constant 0 : i64 -> !i
  %product = ndarray.extent -#n * #n
  %positive = ndarray.maximum %product, %zero : !i
  ndarray.check %positive from 0 to #n index_error "may wrap" : !i
  return
}
