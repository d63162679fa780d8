// The constraints of the ops that call LAPACK.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

func.func @f(%a: tensor<3x3xi32>) {
  // expected-error @below {{needs floats of at least 32 bits, got int32}}
  ndarray.call "lapack.lu"(%a) : (tensor<3x3xi32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs matrices, got shape (3,)}}
  ndarray.call "lapack.qr"(%a) : (tensor<3xf32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<3x2xf32>) {
  // expected-error @below {{needs square matrices, got shape (3, 2)}}
  ndarray.call "lapack.cholesky"(%a) : (tensor<3x2xf32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<1x2147483648xf32>) {
  // expected-error @below {{LAPACK takes no matrix as large as (1, 2147483648)}}
  ndarray.call "lapack.svdvals"(%a) : (tensor<1x2147483648xf32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<3x3xf32>) {
  // expected-error @below {{needs 3 operands, got 2}}
  %r = ndarray.call "lapack.solve_lu"(%a, %a) with {transposed = false}
      : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}

// -----

func.func @f(%a: tensor<3x3xf32>, %b: tensor<2x1xf32>) {
  // expected-error @below {{shapes differ: (3, 3) and (2, 3)}}
  %r = ndarray.solve lower %a, %b : (tensor<3x3xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @f(%a: tensor<3x3xf32>) {
  // expected-error @below {{needs factors and pivots if it is factored, and only then}}
  %r = ndarray.solve factored %a, %a : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}

// -----

func.func @f(%a: tensor<3x3xf32>, %pivots: tensor<2xi32>) {
  // expected-error @below {{shapes differ: (2,) and (3,)}}
  %r = ndarray.solve factored %a, %a by %a, %pivots
      : (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<2xi32>) -> tensor<3x3xf32>
  return
}
