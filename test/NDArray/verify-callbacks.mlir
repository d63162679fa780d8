// The constraints of the targets that call functions of the application.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs a handle as its first operand}}
  ndarray.call "callback.pure"(%a) with {name = "f"} : (tensor<3xf32>) -> ()
  return
}

// -----

func.func @f(%handle: tensor<i64>) {
  // expected-error @below {{needs a name}}
  ndarray.call "callback.foreign"(%handle) with {name = ""} : (tensor<i64>) -> ()
  return
}

// -----

func.func @f(%handle: tensor<i64>) {
  // expected-error @below {{there is no dtype f32}}
  %r = ndarray.call "callback.pure"(%handle) with {name = "f", dtype0 = "f32", shape0 = array<i64>}
      : (tensor<i64>) -> tensor<f32>
  return
}

// -----

func.func @f(%handle: tensor<i64>) {
  // expected-error @below {{callback.debug: has no results}}
  %r = ndarray.call effect "callback.debug"(%handle)
      with {name = "f", dtype0 = "float32", shape0 = array<i64>} : (tensor<i64>) -> tensor<f32>
  return
}

// -----

func.func @f(%handle: tensor<i64>) {
  // expected-error @below {{needs the attribute batch as a bool}}
  ndarray.call "callback.pure"(%handle) with {name = "f", batch = 1} : (tensor<i64>) -> ()
  return
}
