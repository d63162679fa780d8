// Code that runs without tnp cannot call a target that names no C function.
// RUN: tnp-opt %s -verify-diagnostics -tnp-lower-runtime-calls=direct

func.func @main(%a: memref<9x9xf32>, %values: memref<9xf32>, %failed: memref<i8>) {
  // expected-error @below {{has no C function to call directly}}
  runtime.call "lapack.svdvals"(%a) into(%values, %failed : memref<9xf32>, memref<i8>)
      dtypes ["float32", "float32", "bool"] : (memref<9x9xf32>) -> ()
  return
}
