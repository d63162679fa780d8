// Sweeps over extents that are known only at run time.
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=linalg | FileCheck %s
// RUN: tnp-opt %s -split-input-file -tnp-gpu=until=linalg | FileCheck %s -check-prefix=GPU
// RUN: tnp-opt %s -split-input-file -tnp-cpu=until=loops -o /dev/null

// Any number of rows takes the tile of their estimate.
// CHECK-LABEL: func.func @rows(
// CHECK: kernel.sweep rows [#n0] tile [8] ins({{.*}}) symbols(%arg1)
// GPU-LABEL: func.func @rows(
// GPU: kernel.sweep rows [#n0] tile [8]
#n0 = #ndarray.symbol<open 0 estimate 1024>
!all = tensor<?x256xf32, #ndarray.extents<#n0, 256>>
!sums = tensor<?xf32, #ndarray.extents<#n0>>
func.func @rows(%x: !all) -> !all {
  %s = ndarray.reduce sum %x axes [1] : !all -> !sums
  %b = ndarray.broadcast %s axes [0] : !sums -> !all
  %r = ndarray.subtract %x, %b : !all
  return %r : !all
}

// -----

// There are as many partial results as tiles.
// CHECK-LABEL: func.func @columns(
// CHECK: kernel.sweep rows [#n0] tile [[[#TILE:]]]
// CHECK: kernel.partials {{.*}} -> tensor<?x256xf32, #ndarray.extents<floordiv(#n0 + [[#TILE - 1]], [[#TILE]]), 256>>
// CHECK: kernel.dispatch {{.*}} symbols(%arg1) -> tensor<256xf32>
#n0 = #ndarray.symbol<open 0 estimate 1024>
!all = tensor<?x256xf32, #ndarray.extents<#n0, 256>>
func.func @columns(%x: !all) -> tensor<256xf32> {
  %r = ndarray.reduce sum %x axes [0] : !all -> tensor<256xf32>
  return %r : tensor<256xf32>
}

// -----

// A tile takes fewer rows if they are longer, and even one may have to spill. A GPU cannot,
// so only the sums pass between its stages.
// CHECK-LABEL: func.func @long_rows(
// CHECK: [[SPILL:%.+]] = tensor.empty(%{{.+}}) : tensor<?xi8,
// CHECK: kernel.sweep rows [512] tile [clamp(floordiv({{.*}}#n0{{.*}}] spill([[SPILL]] :
// GPU-LABEL: func.func @long_rows(
// GPU-NOT: kernel.sweep
// GPU: math.exp
// GPU: kernel.sweep rows [512] tile [2] ins(
#n0 = #ndarray.symbol<open 0 estimate 1024>
!all = tensor<512x?xf32, #ndarray.extents<512, #n0>>
func.func @long_rows(%x: !all) -> !all {
  %e = ndarray.exp %x : !all
  %s = ndarray.reduce sum %e axes [1] : !all -> tensor<512xf32>
  %b = ndarray.broadcast %s axes [0] : tensor<512xf32> -> !all
  %r = ndarray.divide %e, %b : !all
  return %r : !all
}

// -----

// With a bound on their length, the tiles are sure to fit.
// CHECK-LABEL: func.func @bounded_rows(
// CHECK: kernel.sweep
// CHECK-NOT: spill
// GPU-LABEL: func.func @bounded_rows(
// GPU: kernel.sweep rows [512]
// GPU: math.exp
#n0 = #ndarray.symbol<open 0 estimate 1024 bound 2048>
!all = tensor<512x?xf32, #ndarray.extents<512, #n0>>
func.func @bounded_rows(%x: !all) -> !all {
  %e = ndarray.exp %x : !all
  %s = ndarray.reduce sum %e axes [1] : !all -> tensor<512xf32>
  %b = ndarray.broadcast %s axes [0] : tensor<512xf32> -> !all
  %r = ndarray.divide %e, %b : !all
  return %r : !all
}

// -----

// The halo is that of the estimates.
// CHECK-LABEL: func.func @stencil(
// CHECK: kernel.time_sweep iterations 20 steps {{[0-9]+}} tile {{[0-9]+}} halo 1 prologue 0
#n0 = #ndarray.symbol<open 0 estimate 65536>
!all = tensor<?xf32, #ndarray.extents<#n0 + 1>>
!most = tensor<?xf32, #ndarray.extents<#n0>>
func.func @stencil(%n: !most) -> !all {
  %x = ndarray.pad %n starts [0] steps [1] : !most -> !all
  %r = ndarray.for 20 (%x) : (!all) -> !all {
  ^bb0(%u: !all, %i: tensor<i64>):
    %left = ndarray.slice %u starts [0] steps [1] : !all -> !most
    %next = ndarray.pad %left starts [1] steps [1] : !most -> !all
    ndarray.yield %next : !all
  }
  return %r : !all
}

// -----

// A loop gives the sweep some iterations at a time, and none if there are none.
// CHECK-LABEL: func.func @iterations(
// CHECK: scf.for [[FIRST:%[^ ]+]] = {{.*}} step %c[[#EACH:]]_i64
// CHECK-NEXT: kernel.bind [[FIRST]] as #s1
// CHECK: kernel.time_sweep iterations clamp(#n0 - #s1, 1, [[#EACH]])
#n0 = #ndarray.symbol<open 0 estimate 1024>
func.func @iterations(%x: tensor<65536xf32>, %times: tensor<?xf32, #ndarray.extents<#n0>>) -> tensor<65536xf32> {
  %r = ndarray.for #n0 (%x) : (tensor<65536xf32>) -> tensor<65536xf32> {
  ^bb0(%u: tensor<65536xf32>, %i: tensor<i64>):
    %next = ndarray.sqrt %u : tensor<65536xf32>
    ndarray.yield %next : tensor<65536xf32>
  }
  return %r : tensor<65536xf32>
}
