// The constraints of a foreign call, whatever its target.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{no target is registered as "missing"}}
  ndarray.call "missing"(%a) : (tensor<3xf32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs `effect`, since its target has one}}
  %r = ndarray.call "mpi.all_reduce"(%a) with {ranks = 2, purpose = ""}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs the attribute ranks as an integer}}
  %r = ndarray.call effect "mpi.all_reduce"(%a) with {ranks = "two", purpose = ""}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{the attribute ranks must be a bool, an i64, an f64, a string in UTF-8 or an array<i64>}}
  %r = ndarray.call effect "mpi.all_reduce"(%a) with {ranks = 2 : i32, purpose = ""}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{the attribute purpose must be}}
  %r = ndarray.call effect "mpi.all_reduce"(%a) with {ranks = 2, purpose = "\FF"}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32, "sparse">) {
  // expected-error @below {{static or with its extents as its encoding}}
  %r = ndarray.call effect "mpi.all_reduce"(%a) with {ranks = 2, purpose = ""}
      : (tensor<3xf32, "sparse">) -> tensor<3xf32, "sparse">
  return
}

// -----

func.func @f(%a: tensor<3x3xf32>) {
  // expected-error @below {{must have the result types ('tensor<3xf32>', 'tensor<i1>')}}
  ndarray.call "lapack.svdvals"(%a) : (tensor<3x3xf32>) -> ()
  return
}
