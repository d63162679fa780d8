// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-make-standalone | FileCheck %s

// Tasks run in turn, on one set of variables, and the workspace follows the arena.
// CHECK-NOT: @tnp_workspace
// CHECK-LABEL: func.func private @kernel(%arg0: !llvm.ptr)
// CHECK: llvm.alloca
// CHECK: scf.for
// CHECK-NEXT: llvm.store %arg0,
// CHECK-LABEL: func.func @main(%arg0: memref<2097216xi8>
// CHECK: call @kernel(%{{.+}})
func.func private @tnp_workspace() -> !llvm.ptr
func.func private @kernel() {
  scf.forall (%task) in (4) {
    %one = arith.constant 1 : i64
    %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
    %workspace = func.call @tnp_workspace() : () -> !llvm.ptr
    llvm.store %workspace, %slot : !llvm.ptr, !llvm.ptr
  }
  return
}
func.func @main(%arena: memref<64xi8> {tnp.arena}) {
  call @kernel() : () -> ()
  return
}

// -----

func.func private @tnp_workspace() -> !llvm.ptr
// expected-error @below {{must be in a function that has an arena}}
func.func @main() {
  return
}
