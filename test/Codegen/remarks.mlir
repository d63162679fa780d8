// Each refusal to fuse or to tile says why.
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=linalg -remarks-filter-missed='fusion|tiling' \
// RUN:   -o /dev/null 2>&1 | FileCheck %s

func.func @costly(%x: tensor<32xf32>) -> tensor<32x32xf32> {
  // CHECK: remarks.mlir:[[#@LINE+1]]:{{.*}}Stored{{.*}}computing it again would cost more
  %e = ndarray.exp %x : tensor<32xf32>
  %r = ndarray.broadcast %e axes [1] : tensor<32xf32> -> tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}

// -----

func.func @reduced_matmul(%x: tensor<32x32xf32>) -> tensor<32xf32> {
  // CHECK: Stored{{.*}}a matrix product shares its kernel only with elementwise operations
  %p = ndarray.dot_general %x, %x batch [] by [] contract [1] by [0]
      : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
  %r = ndarray.reduce sum %p axes [1] : tensor<32x32xf32> -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// -----

func.func @transposed(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %e = ndarray.exp %x : tensor<512x512xf32>
  // CHECK: NotTiled{{.*}}reads beyond its own
  %t = ndarray.transpose %e permutation [1, 0] : tensor<512x512xf32> -> tensor<512x512xf32>
  %r = ndarray.add %e, %t : tensor<512x512xf32>
  return %r : tensor<512x512xf32>
}

// -----

func.func @distant(%x: tensor<65536xf32>) -> tensor<65536xf32> {
  // CHECK: NotTiledInTime{{.*}}too few rows for several tiles with room for their halos
  %r = ndarray.for 20 (%x) : (tensor<65536xf32>) -> tensor<65536xf32> {
  ^bb0(%u: tensor<65536xf32>, %i: tensor<i64>):
    %back = ndarray.slice %u starts [65535] steps [-1] : tensor<65536xf32> -> tensor<65536xf32>
    %next = ndarray.add %u, %back : tensor<65536xf32>
    ndarray.yield %next : tensor<65536xf32>
  }
  return %r : tensor<65536xf32>
}

// -----

func.func @in_memory(%x: tensor<32x32xf32>) -> tensor<1024xf32> {
  // CHECK-DAG: Stored{{.*}}a reshape merges its axes
  %e = ndarray.exp %x : tensor<32x32xf32>
  %flat = ndarray.reshape %e : tensor<32x32xf32> -> tensor<1024xf32>
  // CHECK-DAG: Stored{{.*}}a running total such as cumsum, must finish
  %sums = ndarray.cumulative sum %flat axis 0 : tensor<1024xf32>
  // CHECK-DAG: Stored{{.*}}what reads it needs the whole array at once
  %n = ndarray.negative %sums : tensor<1024xf32>
  %r = ndarray.sort %n : tensor<1024xf32> -> tensor<1024xf32>
  return %r : tensor<1024xf32>
}
