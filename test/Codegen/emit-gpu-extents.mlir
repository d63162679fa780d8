// Launches for extents that are known only at run time.
// RUN: tnp-opt %s -split-input-file -tnp-gpu=until=loops -canonicalize -cse | FileCheck %s
// RUN: tnp-opt %s -split-input-file -tnp-gpu -o /dev/null

// The host sizes the grid, and launches nothing for no elements.
// CHECK-LABEL: func.func @main(
// CHECK: private @kernel0(
// CHECK: scf.if
// CHECK: [[BLOCKS:%[0-9]+]] = arith.index_cast {{.*}} : i64 to index
// CHECK-NEXT: gpu.launch blocks({{.*}} = [[BLOCKS]],
// CHECK: arith.negf {{.*}} : vector<4xf32>
#n0 = #ndarray.symbol<open 0 estimate 4>
!all = tensor<?xf32, #ndarray.extents<#n0>>
func.func @main(%x: !all) -> !all {
  %r = ndarray.negative %x : !all
  return %r : !all
}

// -----

// Under a small bound each kernel runs on one block, so both are one launch.
// CHECK-LABEL: func.func @main(
// CHECK: gpu.launch blocks({{[^=]*}} = %c1,
// CHECK: gpu.shuffle
// CHECK: arith.divf
// CHECK-NOT: gpu.launch
#n0 = #ndarray.symbol<open 0 estimate 4 bound 2000>
!all = tensor<?xf32, #ndarray.extents<#n0>>
func.func @main(%x: !all) -> !all {
  %s = ndarray.reduce sum %x axes [0] : !all -> tensor<f32>
  %b = ndarray.broadcast %s axes [] : tensor<f32> -> !all
  %r = ndarray.divide %x, %b : !all
  return %r : !all
}

// -----

// Short rows need no second launch, however many there are.
// CHECK-LABEL: func.func @main(
// CHECK: gpu.launch
// CHECK-NOT: gpu.launch
#n0 = #ndarray.symbol<open 0 estimate 4>
!sums = tensor<?xf32, #ndarray.extents<#n0>>
!all = tensor<?x512xf32, #ndarray.extents<#n0, 512>>
func.func @main(%x: !all) -> !sums {
  %r = ndarray.reduce sum %x axes [1] : !all -> !sums
  return %r : !sums
}
