// The constraints on extents that are known only at run time.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// The encoding has an expression for each `?`.
func.func @f(%a: tensor<?xf32, #ndarray.extents<4>>) {
  // expected-error @below {{static or with its extents as its encoding}}
  %r = ndarray.negative %a : tensor<?xf32, #ndarray.extents<4>>
  return
}

// -----

// It has the numbers that the type shows.
#n = #ndarray.symbol<open 0 estimate 8>
func.func @f(%a: tensor<?x3xf32, #ndarray.extents<#n, 4>>) {
  // expected-error @below {{static or with its extents as its encoding}}
  %r = ndarray.negative %a : tensor<?x3xf32, #ndarray.extents<#n, 4>>
  return
}

// -----

// It has the type's rank, in a result too.
#n = #ndarray.symbol<open 0 estimate 8>
func.func @f() {
  // expected-error @below {{static or with its extents as its encoding}}
  %r = ndarray.iota : tensor<?xi64, #ndarray.extents<#n, #n>>
  return
}

// -----

// A static tensor has none, so that it has one type.
func.func @f() {
  // expected-error @below {{static or with its extents as its encoding}}
  %r = ndarray.iota : tensor<4xi64, #ndarray.extents<4>>
  return
}

// -----

// Extents that must agree are one expression.
#n = #ndarray.symbol<open 0 estimate 8>
#m = #ndarray.symbol<open 1 estimate 8>
!n = tensor<?xf32, #ndarray.extents<#n>>
!m = tensor<?xf32, #ndarray.extents<#m>>
func.func @f(%a: !n, %b: !m) {
  // expected-error @below {{contracting extents differ}}
  %r = ndarray.dot_general %a, %b batch [] by [] contract [0] by [0] : (!n, !m) -> tensor<f32>
  return
}

// -----

// An extent that may be 1 does not broadcast.
#n = #ndarray.symbol<open 0 estimate 1>
func.func @f(%a: tensor<?xf32, #ndarray.extents<#n>>) {
  // expected-error @below {{cannot stretch}}
  %r = ndarray.broadcast %a axes [0] : tensor<?xf32, #ndarray.extents<#n>> -> tensor<4xf32>
  return
}

// -----

// A result's extents follow from the operands'.
#n = #ndarray.symbol<open 0 estimate 8>
!n = tensor<?xf32, #ndarray.extents<#n>>
func.func @f(%a: !n) {
  // expected-error @below {{must have the result type}}
  %r = ndarray.concat %a, %a axis 0 : (!n, !n) -> !n
  return
}

// -----

// The length of a Fourier transform is static.
#n = #ndarray.symbol<open 0 estimate 8>
func.func @f(%a: tensor<?xcomplex<f32>, #ndarray.extents<#n>>) {
  // expected-error @below {{'ndarray.fourier' op}}
  %r = ndarray.fourier %a axis 0 : tensor<?xcomplex<f32>, #ndarray.extents<#n>>
  return
}

// -----

// The value of an extent is one int64.
func.func @f() {
  // expected-error @below {{must be 0D tensor of 64-bit signless integer values}}
  %r = "ndarray.extent"() <{extent = #ndarray.extent<3>}> : () -> tensor<i32>
  return
}

// -----

// expected-error @below {{expected an estimate and a bound that an axis can have}}
#n = #ndarray.symbol<open 0 estimate -1>

// -----

#j = #ndarray.symbol<computed 1>
// expected-error @below {{expected a range that depends on earlier symbols alone}}
#i = #ndarray.symbol<computed 0 to #j>

// -----

// expected-error @below {{expected 2 argument(s) of floordiv}}
#e = #ndarray.extent<floordiv(1)>

// -----

// expected-error @below {{expected an integer that fits in 64 bits}}
#e = #ndarray.extent<9223372036854775808>
