// RUN: tnp-opt %s -split-input-file -tnp-ndarray-to-linalg -tnp-make-strided-kernel -verify-diagnostics

// A buffer gives only its own extents.
#n0 = #ndarray.symbol<open 0 estimate 256>
!vector = tensor<?xf32, #ndarray.extents<#n0>>
func.func @reversal(%x: !vector) -> !vector {
  // expected-error @below {{must be the extent of an argument or a result}}
  %r = ndarray.slice %x starts [#n0 - 1] steps [-1] : !vector -> !vector
  return %r : !vector
}

// -----

// And it gives them only to loops.
#n0 = #ndarray.symbol<open 0 estimate 256>
!vector = tensor<?xf32, #ndarray.extents<#n0>>
func.func @length(%x: !vector) -> tensor<i64> {
  // expected-error @below {{must serve only as the size of a new tensor}}
  %r = ndarray.extent #n0
  return %r : tensor<i64>
}
