// The stages of tnp-plain, the oracle.

// `loops` has a scalar loop for each op, uses the same exp as the tuned path, and frees buffers.
// RUN: tnp-opt %s -tnp-plain=until=loops \
// RUN:   | FileCheck %s -check-prefix=LOOPS -implicit-check-not='{{vector|linalg\.|math\.exp}}'
// LOOPS: @main(%arg0: memref<64xf32>, %arg1: memref<64xf32>) {
// LOOPS: [[E:%[a-z0-9_]+]] = memref.alloc()
// LOOPS: scf.for
// LOOPS: math.fma
// LOOPS: memref.store %{{.+}}, [[E]][
// LOOPS: scf.for
// LOOPS: memref.load [[E]][
// LOOPS: arith.negf
// LOOPS: memref.dealloc [[E]]

// `llvm` leaves no other dialect.
// RUN: tnp-opt %s -tnp-plain -mlir-print-op-generic \
// RUN:   | FileCheck %s -check-prefix=LLVM \
// RUN:     -implicit-check-not='{{"(arith|cf|func|math|memref|scf|vector)\.|unrealized}}'
// LLVM: sym_name = "tnp_entry"

// RUN: not tnp-opt %s -tnp-plain=until=buffers 2>&1 | FileCheck %s -check-prefix=UNKNOWN
// UNKNOWN: tnp-plain has no stage 'buffers'

func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %e = ndarray.exp %x : tensor<64xf32>
  %r = ndarray.negative %e : tensor<64xf32>
  return %r : tensor<64xf32>
}
