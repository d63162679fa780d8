// The stages of tnp-cpu.

// `ndarray` folds, and merges equal ops.
// RUN: tnp-opt %s -tnp-cpu=until=ndarray | FileCheck %s -check-prefix=NDARRAY
// NDARRAY: @main(
// NDARRAY-NEXT: [[E:%[a-z0-9_]+]] = ndarray.exp %arg0
// NDARRAY-NEXT: ndarray.add [[E]], [[E]]

// `linalg` has kernels on tensors. The thin product has fused with the rest.
// RUN: tnp-opt %s -tnp-cpu=until=linalg | FileCheck %s -check-prefix=LINALG
// LINALG: @main(
// LINALG-NEXT: [[R:%[a-z0-9_]+]] = kernel.dispatch ins(%arg0 : tensor<64xf32>) -> tensor<f32>
// LINALG: math.exp
// LINALG: linalg.reduce
// LINALG: return [[R]]

// `buffers` has the same kernels on buffers, each in a function.
// RUN: tnp-opt %s -tnp-cpu=until=buffers | FileCheck %s -check-prefix=BUFFERS
// BUFFERS: @main(%arg0: memref<64xf32>, %arg1: memref<f32>, %arg2: memref<0xi8> {tnp.arena})
// BUFFERS-NEXT: call @kernel0(%arg0, %arg1)
// BUFFERS: linalg.reduce

// `schedule` has its own exp, and says how each kernel runs.
// RUN: tnp-opt %s -tnp-cpu=until=schedule \
// RUN:   | FileCheck %s -check-prefix=SCHEDULE -implicit-check-not=math.exp
// SCHEDULE: kernel.dispatch {{.*}} schedule #kernel.cpu<

// `loops` has vectors.
// RUN: tnp-opt %s -tnp-cpu=until=loops \
// RUN:   | FileCheck %s -check-prefix=LOOPS -implicit-check-not='{{linalg\.|math\.exp}}'
// LOOPS: math.fma {{.*}} : vector<

// `llvm`, the default, leaves no other dialect.
// RUN: tnp-opt %s -tnp-cpu -mlir-print-op-generic \
// RUN:   | FileCheck %s -check-prefix=LLVM \
// RUN:     -implicit-check-not='{{"(arith|cf|func|math|memref|scf|vector)\.|unrealized}}'
// LLVM: sym_name = "tnp_entry"

// A stage's output can be read back and finished.
// RUN: tnp-opt %s -tnp-cpu=until=loops -o %t.stopped
// RUN: tnp-opt %s -tnp-cpu=until=buffers \
// RUN:   | tnp-opt -tnp-expand-math -tnp-schedule-kernels -tnp-emit-cpu-kernels -o %t.replayed
// RUN: diff %t.stopped %t.replayed

// RUN: not tnp-opt %s -tnp-cpu=until=assembly 2>&1 | FileCheck %s -check-prefix=UNKNOWN
// UNKNOWN: tnp-cpu has no stage 'assembly'

func.func @main(%x: tensor<64xf32>) -> tensor<f32> {
  %same = ndarray.reshape %x : tensor<64xf32> -> tensor<64xf32>
  %a = ndarray.exp %x : tensor<64xf32>
  %b = ndarray.exp %same : tensor<64xf32>
  %sum = ndarray.add %a, %b : tensor<64xf32>
  %r = ndarray.dot_general %sum, %x batch [] by [] contract [0] by [0]
      : (tensor<64xf32>, tensor<64xf32>) -> tensor<f32>
  return %r : tensor<f32>
}
