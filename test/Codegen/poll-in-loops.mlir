// RUN: tnp-opt %s -tnp-poll-in-loops | FileCheck %s

// A loop of unknown length polls, and counts the work of the short one inside it.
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
