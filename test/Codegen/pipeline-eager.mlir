// The stages of tnp-eager.

// At `buffers`, the function is one kernel.
// RUN: tnp-opt %s -tnp-eager=until=buffers | FileCheck %s -check-prefix=BUFFERS
// BUFFERS: @main(%arg0: memref<?xf32, strided<[?]>>, %arg1: memref<?xf32>)
// BUFFERS-NEXT: kernel.dispatch
// BUFFERS: math.exp

// `loops` reads the stride, and counts its tasks, at run time.
// RUN: tnp-opt %s -tnp-eager=until=loops \
// RUN:   | FileCheck %s -check-prefix=LOOPS -implicit-check-not='{{linalg\.|math\.exp}}'
// LOOPS: memref.extract_strided_metadata %arg0
// LOOPS: scf.forall (%{{.+}}) in (%{{.+}})
// LOOPS: vector.from_elements

// `llvm` leaves no other dialect.
// RUN: tnp-opt %s -tnp-eager -mlir-print-op-generic \
// RUN:   | FileCheck %s -check-prefix=LLVM \
// RUN:     -implicit-check-not='{{"(arith|cf|func|math|memref|scf|vector)\.|unrealized}}'
// LLVM: sym_name = "tnp_entry"

// Nothing is fused, so there is no such stage.
// RUN: not tnp-opt %s -tnp-eager=until=linalg 2>&1 | FileCheck %s -check-prefix=UNKNOWN
// UNKNOWN: tnp-eager has no stage 'linalg'

#n0 = #ndarray.symbol<open 0 estimate 256>
!vector = tensor<?xf32, #ndarray.extents<#n0>>
func.func @main(%x: !vector {tnp.strides = strided<[?]>}) -> !vector {
  %r = ndarray.exp %x : !vector
  return %r : !vector
}
