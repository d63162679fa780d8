// Every op prints as it is written, and survives its generic form.
// RUN: tnp-opt %s | tnp-opt | FileCheck %s
// RUN: tnp-opt %s -mlir-print-op-generic | tnp-opt | FileCheck %s

// CHECK-LABEL: @ops(
func.func @ops(%arg0: tensor<4xf32>, %arg1: memref<4xf32>, %arg2: memref<i8>, %arg3: i1, %arg4: i64) {
  // CHECK: runtime.call "f"(%arg0) with {order = 2 : i64} dtypes ["float32", "uint8", "complex64"] : (tensor<4xf32>) -> (tensor<i8>, tensor<2xi64>)
  %0:2 = runtime.call "f"(%arg0) with {order = 2} dtypes ["float32", "uint8", "complex64"]
      : (tensor<4xf32>) -> (tensor<i8>, tensor<2xi64>)
  // CHECK: runtime.call effect "g"(%arg1) into(%arg2 : memref<i8>) dtypes ["float32", "bool"] : (memref<4xf32>) -> ()
  runtime.call effect "g"(%arg1) into(%arg2 : memref<i8>) dtypes ["float32", "bool"] : (memref<4xf32>) -> ()
  // CHECK: runtime.raise if %arg3 index_error "{} is out"(%arg4)
  runtime.raise if %arg3 index_error "{} is out"(%arg4)
  return
}
