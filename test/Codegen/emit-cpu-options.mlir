// What the target changes in a matrix product, and the targets that are refused.
// DEFINE: %{emit} = tnp-opt %s -tnp-cpu=until=buffers -tnp-schedule-kernels

// One thread gets no tasks.
// RUN: %{emit}=threads=1 -tnp-emit-cpu-kernels | FileCheck %s -implicit-check-not=scf.forall
// CHECK: vector.fma

// Wider registers give a wider tile.
// RUN: %{emit}=vector-bytes=32 -tnp-emit-cpu-kernels > %t
// RUN: %{emit}=vector-bytes=64 -tnp-emit-cpu-kernels >> %t
// RUN: FileCheck %s -check-prefix=WIDER < %t
// WIDER: vector.fma {{.*}} : vector<[[#NARROW:]]xf32>
// WIDER: module
// WIDER: vector.fma
// WIDER-NOT: vector<[[#NARROW]]xf32>
// WIDER-SAME: {{$}}

// A smaller cache gives other blocks.
// RUN: %{emit}=cache-bytes=65536 -tnp-emit-cpu-kernels > %t.small
// RUN: %{emit}=cache-bytes=1048576 -tnp-emit-cpu-kernels > %t.large
// RUN: not diff %t.small %t.large

// RUN: not %{emit}=vector-bytes=24 -tnp-emit-cpu-kernels 2>&1 | FileCheck %s -check-prefix=REFUSED
// RUN: not %{emit}=threads=0 -tnp-emit-cpu-kernels 2>&1 | FileCheck %s -check-prefix=REFUSED
// REFUSED: error: vector-bytes must be 16, 32 or 64, and threads and cache-bytes at least 1

func.func @main(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %r = ndarray.dot_general %x, %x batch [] by [] contract [1] by [0]
      : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
  return %r : tensor<512x512xf32>
}
