// tnp-cpu on a chain of equal products.

// Equal kernels are compiled once.
// RUN: tnp-opt %s -tnp-cpu=until=buffers | FileCheck %s -check-prefix=SHARED
// SHARED: call [[KERNEL:@kernel[0-9]+]](
// SHARED-NEXT: call [[KERNEL]](

// The options reach the schedule.
// RUN: tnp-opt %s -tnp-cpu='until=loops vector-bytes=64 cache-bytes=65536 threads=4' -o %t.pipeline
// RUN: tnp-opt %s -tnp-cpu=until=buffers \
// RUN:   -tnp-schedule-kernels='vector-bytes=64 cache-bytes=65536 threads=4' -tnp-emit-cpu-kernels -o %t.pass
// RUN: diff %t.pipeline %t.pass

// Tasks end as calls of the runtime, and the first product lives in the arena.
// RUN: tnp-opt %s -tnp-cpu=threads=4 | FileCheck %s -check-prefix=LLVM
// LLVM: llvm.call @tnp_parallel_for(
// LLVM: @tnp_arena_bytes(1048576 : i64)

!matrix = tensor<512x512xf32>
func.func @main(%x: !matrix, %w: !matrix) -> !matrix {
  %a = ndarray.dot_general %x, %w batch [] by [] contract [1] by [0] : (!matrix, !matrix) -> !matrix
  %r = ndarray.dot_general %a, %w batch [] by [] contract [1] by [0] : (!matrix, !matrix) -> !matrix
  return %r : !matrix
}
