// RUN: tnp-opt %s -split-input-file -tnp-merge-launches | FileCheck %s
// RUN: tnp-opt %s -split-input-file -tnp-merge-launches -mlir-print-debuginfo | not grep 'loc(unknown)'

// A loop over small launches is one launch. Its threads meet after each part.
// CHECK-LABEL: func.func @loop(
// CHECK: gpu.launch
// CHECK: scf.for
// CHECK: memref.store
// CHECK: gpu.barrier
// CHECK: vector.store
// CHECK: gpu.barrier
// CHECK-NOT: gpu.launch
func.func @loop(%index: memref<index>, %a: memref<8xf32>, %v: vector<1xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  scf.for %i = %c1 to %n step %c1 {
    memref.store %i, %index[] : memref<index>
    gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%bx = %c256, %by = %c1, %bz = %c1) {
      vector.store %v, %a[%i] : memref<8xf32>, vector<1xf32>
      gpu.terminator
    }
  }
  return
}

// -----

// What decides on a large launch stays on the host.
// CHECK-LABEL: func.func @large(
// CHECK-NOT: gpu.launch
// CHECK: memref.load
// CHECK-NEXT: scf.if
// CHECK-NEXT: gpu.launch
func.func @large(%flag: memref<i1>) {
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %holds = memref.load %flag[] : memref<i1>
  scf.if %holds {
    gpu.launch blocks(%x, %y, %z) in (%gx = %c99, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%bx = %c99, %by = %c1, %bz = %c1) {
      gpu.terminator
    }
  }
  return
}

// -----

// A raise fills the status, unless an earlier one has.
// CHECK-LABEL: func.func @raise(
// CHECK: [[STATUS:%.+]] = call @tnp_gpu_status()
// CHECK: gpu.launch
// CHECK: llvm.load [[STATUS]]
// CHECK: nvvm.exit
// CHECK: llvm.store %{{.+}}, [[STATUS]]
// CHECK: nvvm.exit
func.func @raise(%index: memref<i64>) {
  %i = memref.load %index[] : memref<i64>
  %c0 = arith.constant 0 : i64
  %outside = arith.cmpi slt, %i, %c0 : i64
  runtime.raise if %outside index_error "{} is negative" (%i)
  return
}

// -----

// The host waits for a check before a large launch that may write to an argument.
// CHECK-LABEL: func.func @writes(
// CHECK: [[STATUS:%.+]] = call @tnp_gpu_status()
// CHECK: gpu.terminator
// CHECK: call @tnp_gpu_read([[STATUS]],
// CHECK: gpu.launch
func.func @writes(%fails: i1, %i: i64, %a: memref<i64>) attributes {tnp.writes_arguments} {
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  runtime.raise if %fails index_error "{} is negative" (%i)
  gpu.launch blocks(%x, %y, %z) in (%gx = %c99, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%bx = %c99, %by = %c1, %bz = %c1) {
    memref.store %i, %a[] : memref<i64>
    gpu.terminator
  }
  return
}

// -----

// One thread keeps its variables to itself.
// CHECK-LABEL: func.func @variable(
// CHECK: gpu.launch
// CHECK-NEXT: memref.alloca
func.func @variable(%n: i64) {
  %v = memref.alloca() : memref<i64>
  memref.store %n, %v[] : memref<i64>
  return
}

// -----

// A large launch must not run on extents that disagree. The host has both, and waits only if they do.
// CHECK-LABEL: func.func @extents(
// CHECK: [[STATUS:%.+]] = call @tnp_gpu_status()
// CHECK: gpu.launch
// CHECK: llvm.store %arg1,
// CHECK: gpu.terminator
// CHECK: arith.cmpi ne, %arg0, %arg1
// CHECK: scf.if
// CHECK: call @tnp_gpu_read([[STATUS]],
// CHECK: gpu.launch
func.func @extents(%n: i64, %m: i64, %a: memref<index>, %blocks: index) {
  %c1 = arith.constant 1 : index
  %differ = arith.cmpi ne, %n, %m : i64
  runtime.raise if %differ value_error "{0} is not {1}" (%n) shown(%n, %m) {tnp.checks_extents}
  gpu.launch blocks(%x, %y, %z) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %x, %a[] : memref<index>
    gpu.terminator
  }
  return
}
