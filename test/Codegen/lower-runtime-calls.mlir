// A call names its target only in the module's table, and ends the function if it fails.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-lower-runtime-calls | FileCheck %s
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-lower-runtime-calls=gpu | FileCheck %s --check-prefix=GPU

// CHECK: llvm.mlir.global external constant @tnp_call_table("{{.*}}lapack.svdvals{{.*}}lapack.eigvalsh
// CHECK: llvm.mlir.global external @tnp_call_sites(dense<0> : tensor<2xi64>)
// CHECK: [[SITES:%.+]] = llvm.mlir.addressof @tnp_call_sites
// CHECK: call @tnp_call(
// CHECK: runtime.raise if %{{.+}} value_error "lapack.svdvals: the call has failed"
// CHECK: [[SITES:%.+]] = llvm.mlir.addressof @tnp_call_sites
// CHECK-NEXT: [[SECOND:%.+]] = llvm.getelementptr [[SITES]][1]
// CHECK-NEXT: [[SITE:%.+]] = llvm.load [[SECOND]]
// CHECK-NEXT: call @tnp_call([[SITE]],

// GPU-NOT: runtime.raise
// GPU-COUNT-2: call @tnp_gpu_call(
// GPU-NOT: runtime.raise
func.func @main(%a: memref<9x9xf32>, %values: memref<9xf32>, %failed: memref<i8>) {
  runtime.call "lapack.svdvals"(%a) into(%values, %failed : memref<9xf32>, memref<i8>)
      dtypes ["float32", "float32", "bool"] : (memref<9x9xf32>) -> ()
  runtime.call "lapack.eigvalsh"(%a) into(%values, %failed : memref<9xf32>, memref<i8>)
      dtypes ["float32", "float32", "bool"] : (memref<9x9xf32>) -> ()
  return
}

// -----

func.func @main(%a: memref<9x9xf32>, %values: memref<8xf32>, %failed: memref<i8>) {
  // expected-error @below {{has other outputs than its target gives}}
  runtime.call "lapack.svdvals"(%a) into(%values, %failed : memref<8xf32>, memref<i8>)
      dtypes ["float32", "float32", "bool"] : (memref<9x9xf32>) -> ()
  return
}

// -----

func.func @main() {
  // expected-error @below {{no target is registered as "missing"}}
  runtime.call effect "missing"() dtypes [] : () -> ()
  return
}

// -----

func.func @main(%a: tensor<f32>) {
  // expected-error @below {{must be on buffers}}
  runtime.call effect "f"(%a) dtypes ["float32"] : (tensor<f32>) -> ()
  return
}
