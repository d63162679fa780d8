// The constraints of the ordered ops.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// scatter's axes are the target's.
func.func @f(%a: tensor<4xf32>, %i: tensor<i64>) {
  // expected-error @below {{needs a start for each of its axes, which the target must have}}
  %r = ordered.scatter %a, %a[%i] axes [1]
      : (tensor<4xf32>, tensor<4xf32>, tensor<i64>) -> tensor<4xf32> {
  ^bb0(%x: f32, %y: f32):
    ordered.yield %x : f32
  }
  return
}

// -----

// scatter has a window for each start.
func.func @f(%a: tensor<4xf32>, %i: tensor<2xi64>) {
  // expected-error @below {{needs a window for each start}}
  %r = ordered.scatter %a, %a[%i] axes [0]
      : (tensor<4xf32>, tensor<4xf32>, tensor<2xi64>) -> tensor<4xf32> {
  ^bb0(%x: f32, %y: f32):
    ordered.yield %x : f32
  }
  return
}

// -----

// cumulative's axis exists.
func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{has no axis 1}}
  %r = ordered.cumulative %a axis 1 : tensor<4xf32> {
  ^bb0(%x: f32, %y: f32):
    ordered.yield %x : f32
  }
  return
}

// -----

// A region works on the result's elements.
func.func @f(%a: tensor<4xi32>) {
  // expected-error @below {{must combine two elements of the result's type into one}}
  %r = ordered.cumulative %a axis 0 : tensor<4xi32> {
  ^bb0(%x: f32, %y: f32):
    ordered.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: tensor<12xi64>) {
  // expected-error @below {{needs elements, and one of their axes}}
  %r = ordered.fourier_pass %a axis 1 radix 2 done 1 : tensor<12xi64>
  return
}

// -----

func.func @f(%a: tensor<12xi64>) {
  // expected-error @below {{needs an extent that its radix times `done` divides}}
  %r = ordered.fourier_pass %a axis 0 radix 4 done 2 : tensor<12xi64>
  return
}

// -----

// sort compares floats as floats, and nothing else.
func.func @f(%a: tensor<4xi16>) {
  // expected-error @below {{cannot compare 'i16' as float}}
  %r = ordered.sort %a as float : tensor<4xi16> -> tensor<4xi16>
  return
}

// -----

// sort keeps the type of its elements.
func.func @f(%a: tensor<4xf16>) {
  // expected-error @below {{must give its elements, or positions of 64 bits}}
  %r = ordered.sort %a as float : tensor<4xf16> -> tensor<4xbf16>
  return
}

// -----

// precedes takes the term first.
func.func @f(%term: i64, %combined: i64) {
  // expected-error @below {{must compare a term of a combiner with its result so far}}
  %r = ordered.precedes %combined, %term
  return
}

// -----

// apply has one type.
func.func @f(%a: i64, %b: i32) {
  // expected-error @below {{needs operands and results, all of one type}}
  %r = ordered.apply "gcd"(%a, %b) : (i64, i32) -> i64
  return
}
