// RUN: tnp-opt %s -split-input-file -tnp-poll-in-loops | FileCheck %s

// A loop of unknown length polls, and counts the work of the short one inside it.
// CHECK-LABEL: func.func @main(
// CHECK: scf.for
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.store
// CHECK-NEXT: }
// CHECK: arith.constant 302 : i64
// CHECK: call @tnp_poll()
// CHECK: runtime.raise
func.func @main(%a: memref<i64>, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c100 = arith.constant 100 : i64
  scf.for %i = %c0 to %n step %c1 : i64 {
    scf.for %j = %c0 to %c100 step %c1 : i64 {
      memref.store %j, %a[] : memref<i64>
    }
  }
  return
}

// -----

// A kernel of run-time extent counts its own work, so even a loop of two iterations polls. The loop
// of an inlined kernel does not.
// CHECK-LABEL: func.func @main(
// CHECK: scf.for
// CHECK: memref.dim
// CHECK: llvm.store
// CHECK-NEXT: call @kernel(
// CHECK: llvm.store
// CHECK-NEXT: scf.for
// CHECK-NEXT: }
// CHECK: call @tnp_poll()
// CHECK-NOT: call @tnp_poll()
func.func private @kernel(memref<?xf32>)
func.func @main(%a: memref<?xf32>, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  scf.for %i = %c0 to %c2 step %c1 : i64 {
    func.call @kernel(%a) : (memref<?xf32>) -> ()
    scf.for %j = %c0 to %n step %c1 : i64 {
    } {tnp.inlined}
  }
  return
}

// -----

// A tiny body runs in blocks of iterations, with a poll after each block.
// CHECK-LABEL: func.func @main(
// CHECK: [[BLOCK:%.+]] = arith.constant 16384 : i64
// CHECK: scf.for [[FIRST:%.+]] = %{{.+}} to %arg1 step [[BLOCK]]
// CHECK: scf.for %{{.+}} = [[FIRST]] to
// CHECK-NEXT: memref.store
// CHECK-NEXT: }
// CHECK: call @tnp_poll()
func.func @main(%a: memref<i64>, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %i = %c0 to %n step %c1 : i64 {
    memref.store %i, %a[] : memref<i64>
  }
  return
}
