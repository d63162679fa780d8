// The constraints of the ops that have regions.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// Each branch yields the results.
func.func @f(%p: tensor<i1>) {
  // expected-error @below {{region 1 must yield}}
  %r = ndarray.cond %p -> (tensor<i1>) {
    ndarray.yield %p : tensor<i1>
  } else {
    ndarray.yield
  }
  return
}

// -----

// The body of a for takes the index.
func.func @f() {
  // expected-error @below {{region 0 must take}}
  ndarray.for 3 () : () -> () {
    ndarray.yield
  }
  return
}

// -----

// A loop's results are its carries.
func.func @f(%p: tensor<i1>) {
  // expected-error @below {{must have a result of the type of each carry}}
  ndarray.while (%p) : (tensor<i1>) -> () {
    ndarray.yield
  }
  return
}

// -----

// A while carries its condition first.
func.func @f() {
  // expected-error @below {{needs a first carry that is one bool}}
  ndarray.while () : () -> () {
    ndarray.yield
  }
  return
}

// -----

// A rule takes the tangents too.
func.func @f(%x: tensor<f32>) {
  // expected-error @below {{region 1 must take}}
  ndarray.custom (%x) : (tensor<f32>) -> () {
  ^bb0(%a: tensor<f32>):
    ndarray.yield
  } jvp {
  ^bb0(%a: tensor<f32>):
    ndarray.yield
  }
  return
}

// -----

// A recur needs a custom op around it.
func.func @f() {
  // expected-error @below {{must be in the rule of the custom op that it calls}}
  ndarray.recur 0 () : () -> ()
  return
}
