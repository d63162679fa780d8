// Results that go to an argument's buffer. The kernels are stand-ins: only their operands matter.
// RUN: tnp-opt %s -tnp-plan-memory | FileCheck %s

!big = tensor<1024xf32>

// CHECK-LABEL: func.func @unchanged(%arg0: memref<1024xf32>, %arg1: memref<0xi8> {tnp.arena})
// CHECK-NEXT: return
func.func @unchanged(%a: !big {tnp.aliasing_output = 0}) -> !big {
  return %a : !big
}

// Updates in a loop and in a branch stay in the buffer.
// CHECK-LABEL: func.func @chain(%arg0: memref<1024xf32>, %arg1: memref<0xi8> {tnp.arena})
// CHECK-NOT: memref.copy
// CHECK: kernel.dispatch outs(%arg0 :
// CHECK-NOT: memref.copy
func.func @chain(%a: !big {tnp.aliasing_output = 0}) -> !big {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = arith.constant true
  %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%c = %a) -> !big {
    %next = scf.if %p -> !big {
      %n = kernel.dispatch outs(%c : !big) -> !big {
      ^bb0(%in: !big):
        kernel.yield %in : !big
      }
      scf.yield %n : !big
    } else {
      scf.yield %c : !big
    }
    scf.yield %next : !big
  }
  return %r : !big
}

// Once the old value has been read, its buffer is free for the new one.
// CHECK-LABEL: func.func @after_last_read(
// CHECK-NEXT: kernel.dispatch ins(%arg0 : {{.*}}) outs(%arg1 :
// CHECK: kernel.dispatch ins(%arg1 : {{.*}}) outs(%arg0 :
// CHECK-NOT: memref.copy
func.func @after_last_read(%a: !big {tnp.aliasing_output = 0}) -> (!big, !big) {
  %t = kernel.dispatch ins(%a : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  %r = kernel.dispatch ins(%t : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  return %r, %t : !big, !big
}

// The old value is a result too, so the new one waits in the arena.
// CHECK-LABEL: func.func @old_is_returned(
// CHECK: memref.copy %arg0, [[NEW:%view[_0-9]*]]
// CHECK-NEXT: kernel.dispatch outs([[NEW]] :
// CHECK: memref.copy %arg0, %arg1
// CHECK-NEXT: memref.copy [[NEW]], %arg0
// CHECK-NEXT: return
func.func @old_is_returned(%a: !big {tnp.aliasing_output = 0}) -> (!big, !big) {
  %r = kernel.dispatch outs(%a : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  return %r, %a : !big, !big
}

// CHECK-LABEL: func.func @swap(
// CHECK: memref.copy %arg0, [[A:%view[_0-9]*]]
// CHECK-NEXT: memref.copy %arg1, %arg0
// CHECK-NEXT: memref.copy [[A]], %arg1
func.func @swap(%a: !big {tnp.aliasing_output = 0}, %b: !big {tnp.aliasing_output = 1})
    -> (!big, !big) {
  return %b, %a : !big, !big
}

// The caller would see the argument after a failure. So it is not the scratch of `%t`, and not that
// of the chain from `%u` to the result either.
// CHECK-LABEL: func.func @can_fail(
// CHECK: memref.copy %arg0, [[T:%view[_0-9]*]]
// CHECK-NEXT: kernel.dispatch outs([[T]] :
// CHECK: kernel.dispatch ins([[T]] : {{.*}}) outs([[U:%view[_0-9]*]] :
// CHECK: raise
// CHECK-NEXT: kernel.dispatch outs([[U]] :
// CHECK: memref.copy [[U]], %arg0
func.func @can_fail(%a: !big {tnp.aliasing_output = 0}) -> !big {
  %fails = arith.constant true
  %element = arith.constant 0 : i64
  %t = kernel.dispatch outs(%a : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  %u = kernel.dispatch ins(%t : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  runtime.raise if %fails value_error "no"(%element)
  %r = kernel.dispatch outs(%u : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  return %r : !big
}
