// Turning each scf.forall into a call of the runtime.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-outline-tasks \
// RUN:   | FileCheck %s -implicit-check-not=scf.forall

// Captured values travel in a closure, and the body becomes a function of it and the index.
// CHECK-LABEL: func.func private @captures_task(%arg0: !llvm.ptr, %arg1: i64)
// CHECK: [[FIELD:%.+]] = llvm.getelementptr %arg0[0, 0]
// CHECK-NEXT: [[OUT:%.+]] = llvm.load [[FIELD]]
// CHECK: [[I:%.+]] = arith.index_cast %arg1
// CHECK: [[N:%.+]] = arith.index_cast [[I]]
// CHECK: llvm.store [[N]], [[OUT]]
// CHECK-LABEL: func.func @captures(
// CHECK: [[CLOSURE:%.+]] = llvm.alloca {{.*}} x !llvm.struct<(ptr)>
// CHECK: [[FIELD:%.+]] = llvm.getelementptr [[CLOSURE]][0, 0]
// CHECK-NEXT: llvm.store %arg0, [[FIELD]]
// CHECK-DAG: [[COUNT:%.+]] = arith.index_cast %arg1
// CHECK-DAG: [[TASK:%.+]] = constant @captures_task
// CHECK: call @tnp_parallel_for([[TASK]], [[CLOSURE]], [[COUNT]])
func.func @captures(%out: !llvm.ptr, %count: index) {
  scf.forall (%i) in (%count) {
    %n = arith.index_cast %i : index to i64
    llvm.store %n, %out : i64, !llvm.ptr
  }
  return
}

// -----

// A constant is copied into the task, where LLVM can see it.
// CHECK-LABEL: func.func private @constant_task(
// CHECK-NEXT: [[K:%.+]] = arith.constant 7 : i32
// CHECK: llvm.store [[K]],
// CHECK-LABEL: func.func @constant(
// CHECK: llvm.alloca {{.*}} x !llvm.struct<(ptr)>
func.func @constant(%out: !llvm.ptr) {
  %k = arith.constant 7 : i32
  scf.forall (%i) in (8) {
    llvm.store %k, %out : i32, !llvm.ptr
  }
  return
}

// -----

// A closure is allocated once, outside any loop.
// CHECK-LABEL: func.func @in_loop(
// CHECK: llvm.alloca
// CHECK: scf.for %
// CHECK: call @tnp_parallel_for(
func.func @in_loop(%n: index) {
  scf.for %step = %n to %n step %n {
    scf.forall (%i) in (8) {
    }
  }
  return
}

// -----

// A task can start tasks, with a closure on its own stack.
// CHECK-LABEL: func.func private @nested_task(
// CHECK: func.func private @nested_task_0(
// CHECK: llvm.alloca
// CHECK: constant @nested_task :
// CHECK: func.func @nested(
// CHECK: constant @nested_task_0 :
func.func @nested() {
  scf.forall (%i) in (8) {
    scf.forall (%j) in (8) {
    }
  }
  return
}

// -----

// Tasks have one index.
func.func @f() {
  // expected-error @below {{must count from 0 along one axis, and have no results}}
  scf.forall (%i, %j) in (8, 8) {
  }
  return
}

// -----

// It starts at 0.
func.func @f() {
  // expected-error @below {{must count from 0 along one axis, and have no results}}
  scf.forall (%i) = (1) to (8) step (1) {
  }
  return
}

// -----

// Tasks return nothing.
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{must count from 0 along one axis, and have no results}}
  %r = scf.forall (%i) in (8) shared_outs(%out = %x) -> tensor<4xf32> {
    scf.forall.in_parallel {
    }
  }
  return
}

// -----

// A closure holds only what LLVM can store.
func.func @f(%x: memref<8xf32>) {
  // expected-error @below {{may capture only pointers, numbers and vectors}}
  scf.forall (%i) in (8) {
    %v = memref.load %x[%i] : memref<8xf32>
  }
  return
}
