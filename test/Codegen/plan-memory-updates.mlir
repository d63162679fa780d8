// When a value is updated in place. The kernels are stand-ins: only their operands matter.
// RUN: tnp-opt %s -tnp-plan-memory | FileCheck %s

!big = tensor<1024xf32>

// A scatter works in the buffer of a target that nothing else needs.
// CHECK-LABEL: func.func @in_place(
// CHECK-NEXT: kernel.dispatch ins(%arg0 : {{.*}}) outs(%arg1 :
// CHECK: }
// CHECK-NEXT: kernel.dispatch outs(%arg1 :
// CHECK: }
// CHECK-NEXT: return
func.func @in_place(%x: !big) -> !big {
  %a = kernel.dispatch ins(%x : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  %r = kernel.dispatch outs(%a : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  return %r : !big
}

// It works on a copy if the old value is still needed.
// CHECK-LABEL: func.func @old_is_live(
// CHECK: kernel.dispatch ins(%arg0 : {{.*}}) outs([[A:%[a-z]+]] :
// CHECK: }
// CHECK-NEXT: memref.copy [[A]], %arg1
// CHECK-NEXT: kernel.dispatch outs(%arg1 :
// CHECK: }
// CHECK-NEXT: kernel.dispatch ins([[A]] : {{.*}}) outs(%arg2 :
func.func @old_is_live(%x: !big) -> (!big, !big) {
  %a = kernel.dispatch ins(%x : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  %r = kernel.dispatch outs(%a : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  %old = kernel.dispatch ins(%a : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  return %r, %old : !big, !big
}

// A small carry lives on the stack.
// CHECK-LABEL: func.func @small_carry(
// CHECK-SAME: memref<0xi8> {tnp.arena}
// CHECK-NEXT: [[NEXT:%.+]] = memref.alloca()
// CHECK-NEXT: [[CARRY:%.+]] = memref.alloca()
// CHECK: kernel.dispatch ins([[CARRY]] : {{.*}}) outs([[NEXT]] :
// CHECK: }
// CHECK-NEXT: memref.copy [[NEXT]], [[CARRY]]
// CHECK: memref.copy [[CARRY]], %arg1
func.func @small_carry(%x: tensor<f32>) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%c = %x) -> tensor<f32> {
    %n = kernel.dispatch ins(%c : tensor<f32>) -> tensor<f32> {
    ^bb0(%in: tensor<f32>):
      kernel.yield %in : tensor<f32>
    }
    scf.yield %n : tensor<f32>
  }
  return %r : tensor<f32>
}

// A large one takes turns between two buffers, and is copied only if it ends in the spare one.
// CHECK-LABEL: func.func @alternates(
// CHECK: [[LAST:%.+]] = scf.for {{.*}} iter_args([[SWAPPED:%.+]] = %false)
// CHECK: [[NEXT:%.+]] = arith.xori [[SWAPPED]], %true
// CHECK-DAG: [[FROM:%.+]] = arith.select [[SWAPPED]], %view, %arg1
// CHECK-DAG: [[TO:%.+]] = arith.select [[NEXT]], %view, %arg1
// CHECK-NEXT: kernel.dispatch ins([[FROM]] : {{.*}}) outs([[TO]] :
// CHECK: }
// CHECK-NEXT: scf.yield [[NEXT]]
// CHECK: scf.if [[LAST]]
// CHECK-NEXT: memref.copy %view, %arg1
func.func @alternates(%x: !big) -> !big {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%c = %x) -> !big {
    %n = kernel.dispatch ins(%c : !big) -> !big {
    ^bb0(%in: !big):
      kernel.yield %in : !big
    }
    scf.yield %n : !big
  }
  return %r : !big
}

// A branch updates in place, so the one that changes nothing copies nothing.
// CHECK-LABEL: func.func @branch(
// CHECK-NOT: memref.copy
// CHECK: kernel.dispatch outs(%arg1 :
// CHECK-NOT: memref.copy
func.func @branch(%x: !big) -> !big {
  %p = arith.constant true
  %a = kernel.dispatch ins(%x : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  %r = scf.if %p -> !big {
    %n = kernel.dispatch outs(%a : !big) -> !big {
    ^bb0(%in: !big):
      kernel.yield %in : !big
    }
    scf.yield %n : !big
  } else {
    scf.yield %a : !big
  }
  return %r : !big
}

// An argument that is returned is copied, and so is a value that is returned twice.
// CHECK-LABEL: func.func @shared_results(
// CHECK-NEXT: kernel.dispatch ins(%arg0 : {{.*}}) outs(%arg2 :
// CHECK: }
// CHECK-NEXT: memref.copy %arg0, %arg1
// CHECK-NEXT: memref.copy %arg2, %arg3
func.func @shared_results(%x: !big) -> (!big, !big, !big) {
  %a = kernel.dispatch ins(%x : !big) -> !big {
  ^bb0(%in: !big):
    kernel.yield %in : !big
  }
  return %x, %a, %a : !big, !big, !big
}
