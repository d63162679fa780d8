// A raise becomes an early return.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-lower-raises | FileCheck %s

// It stores the message, the error, the element and the position through a new last argument.
// CHECK-LABEL: func.func @main(
// CHECK-SAME: %arg2: !llvm.ptr)
// CHECK-NEXT: cf.cond_br %arg0, [[EXIT:\^bb[0-9]+]],
// CHECK: [[EXIT]]:
// CHECK-NEXT: llvm.mlir.addressof @message0
// CHECK: llvm.getelementptr %arg2[1]
// CHECK-NEXT: llvm.store %c1_i64,
// CHECK-NEXT: llvm.getelementptr %arg2[2]
// CHECK-NEXT: llvm.store %arg1,
// CHECK-NEXT: llvm.getelementptr %arg2[3]
// CHECK-NEXT: llvm.store %c0_i64,
// CHECK-NEXT: return
func.func @main(%outside: i1, %index: i64) {
  runtime.raise if %outside index_error "{} is out" (%index)
  return
}

// -----

// No other function can end the program.
func.func @f(%outside: i1, %index: i64) {
  // expected-error @below {{must be directly in a @main that returns nothing}}
  runtime.raise if %outside index_error "{} is out" (%index)
  return
}
