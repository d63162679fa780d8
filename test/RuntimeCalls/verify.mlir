// The constraints of each op.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

func.func @f(%a: memref<4xf32>) {
  // expected-error @below {{must be on tensors alone, or on buffers alone}}
  %r = runtime.call "f"(%a) dtypes ["float32", "float32"] : (memref<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs a dtype for each input and each result}}
  %r = runtime.call "f"(%a) dtypes ["float32"] : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{has the unknown dtype "real"}}
  runtime.call "f"(%a) dtypes ["real"] : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<4xi64>) {
  // expected-error @below {{cannot store "complex128" as 'i64'}}
  runtime.call "f"(%a) dtypes ["complex128"] : (tensor<4xi64>) -> ()
  return
}

// -----

func.func @f(%a: tensor<*xf32>) {
  // expected-error @below {{operand #0 must be}}
  runtime.call "f"(%a) dtypes ["float32"] : (tensor<*xf32>) -> ()
  return
}

// -----

func.func @f(%a: memref<4xf32, strided<[2]>>) {
  // expected-error @below {{a row-major buffer}}
  runtime.call "f"() into(%a : memref<4xf32, strided<[2]>>) dtypes ["float32"] : () -> ()
  return
}

// -----

func.func @f(%fails: i1, %x: i64) {
  // expected-error @below {{for attribute 'error'}}
  runtime.raise if %fails key_error "no"(%x)
  return
}

// -----

func.func @f(%fails: i1, %x: i64) {
  // expected-error @below {{can show at most 8 values}}
  runtime.raise if %fails value_error "no"(%x) shown(%x, %x, %x, %x, %x, %x, %x, %x, %x)
  return
}

// -----

func.func @f(%count: index) {
  // expected-error @below {{needs a size for each dynamic axis}}
  %r = runtime.allocate_result 0 (%count) : memref<?x?xf32>
  return
}
