// Which kernels write over their inputs, and the copies that the memory plan is left with.
// RUN: tnp-opt %s -tnp-cpu=until=linalg | tnp-opt -tnp-plan-memory \
// RUN:   | FileCheck %s -implicit-check-not=memref.copy -implicit-check-not=kernel.dispatch

!all = tensor<1024xf32>
!most = tensor<1023xf32>

// CHECK-LABEL: func.func @pointwise(
// CHECK-SAME: memref<0xi8> {tnp.arena}
// CHECK-NEXT: kernel.dispatch outs(%arg0, %arg1 :
func.func @pointwise(%a: !all {tnp.aliasing_output = 0}, %b: !all {tnp.aliasing_output = 1})
    -> (!all, !all) {
  %sum = ndarray.add %a, %b : !all
  %difference = ndarray.subtract %a, %b : !all
  return %sum, %difference : !all, !all
}

// Only the slice is written.
// CHECK-LABEL: func.func @slice(
// CHECK-SAME: memref<0xi8> {tnp.arena}
// CHECK-NEXT: kernel.dispatch ins(%arg1 : {{.*}}) outs(%arg0 :
// CHECK: ordered.scatter
func.func @slice(%a: !all {tnp.aliasing_output = 0}, %b: !most) -> !all {
  %one = ndarray.constant 1 : i64 -> tensor<i64>
  %part = ndarray.slice %a starts [1] steps [1] : !all -> !most
  %new = ndarray.multiply %part, %b : !most
  %r = ndarray.scatter set %a, %new[%one] axes [0] : (!all, !most, tensor<i64>) -> !all
  return %r : !all
}

// CHECK-LABEL: func.func @stencil(
// CHECK: kernel.dispatch ins(%arg0, %arg1 : {{.*}}) outs([[SLICE:%.+]] : memref<1023xf32>)
// CHECK: kernel.dispatch ins([[SLICE]] : {{.*}}) outs(%arg0 :
func.func @stencil(%a: !all {tnp.aliasing_output = 0}, %b: !most) -> !all {
  %one = ndarray.constant 1 : i64 -> tensor<i64>
  %part = ndarray.slice %a starts [0] steps [1] : !all -> !most
  %new = ndarray.multiply %part, %b : !most
  %r = ndarray.scatter set %a, %new[%one] axes [0] : (!all, !most, tensor<i64>) -> !all
  return %r : !all
}

// CHECK-LABEL: func.func @reversal(
// CHECK: kernel.dispatch ins(%arg0 : {{.*}}) outs([[NEW:%.+]] :
// CHECK: memref.copy [[NEW]], %arg0
func.func @reversal(%a: !all {tnp.aliasing_output = 0}) -> !all {
  %r = ndarray.slice %a starts [1023] steps [-1] : !all -> !all
  return %r : !all
}

// The sum of the old elements runs first.
// CHECK-LABEL: func.func @later_reader(
// CHECK: kernel.dispatch ins(%arg0 : {{.*}}) outs(%arg1 :
// CHECK: kernel.dispatch outs(%arg0 :
func.func @later_reader(%a: !all {tnp.aliasing_output = 0}) -> (!all, tensor<f32>) {
  %r = ndarray.exp %a : !all
  %sum = ndarray.reduce sum %a axes [0] : !all -> tensor<f32>
  return %r, %sum : !all, tensor<f32>
}

// CHECK-LABEL: func.func @branches(
// CHECK-COUNT-2: kernel.dispatch outs(%arg0 :
func.func @branches(%a: !all {tnp.aliasing_output = 0}, %p: tensor<i1>) -> !all {
  %r = ndarray.cond %p -> (!all) {
    %e = ndarray.exp %a : !all
    ndarray.yield %e : !all
  } else {
    %n = ndarray.negative %a : !all
    ndarray.yield %n : !all
  }
  return %r : !all
}

// A carry needs no second buffer.
// CHECK-LABEL: func.func @loop(
// CHECK-SAME: memref<0xi8> {tnp.arena}
// CHECK: scf.for
// CHECK: kernel.dispatch outs(%arg0 :
func.func @loop(%a: tensor<64xf32> {tnp.aliasing_output = 0}) -> tensor<64xf32> {
  %r = ndarray.for 9(%a) : (tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%c: tensor<64xf32>, %i: tensor<i64>):
    %e = ndarray.sin %c : tensor<64xf32>
    ndarray.yield %e : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

!rows = tensor<1024x256xf32>

// With an even number of iterations, a time sweep starts where it ends.
// CHECK-LABEL: func.func @time_sweep(
// CHECK: kernel.time_sweep {{.*}} carries(%arg0 : {{.*}}) outs(%arg0 :
// CHECK: kernel.dispatch
func.func @time_sweep(%a: !rows {tnp.aliasing_output = 0}) -> !rows {
  %r = ndarray.for 8(%a) : (!rows) -> !rows {
  ^bb0(%c: !rows, %i: tensor<i64>):
    %e = ndarray.sin %c : !rows
    ndarray.yield %e : !rows
  }
  return %r : !rows
}

// CHECK-LABEL: func.func @sweep(
// CHECK-SAME: memref<0xi8> {tnp.arena}
// CHECK-NEXT: kernel.sweep {{.*}} outs(%arg0 :
// CHECK-NEXT: ^bb0([[OLD:%.+]]: tensor
// CHECK-NEXT: kernel.dispatch ins([[OLD]] :
// CHECK: kernel.dispatch ins({{.*}}) outs([[OLD]] :
func.func @sweep(%a: !rows {tnp.aliasing_output = 0}) -> !rows {
  %sums = ndarray.reduce sum %a axes [1] : !rows -> tensor<1024xf32>
  %wide = ndarray.broadcast %sums axes [0] : tensor<1024xf32> -> !rows
  %r = ndarray.divide %a, %wide : !rows
  return %r : !rows
}

!square = tensor<512x512xf32>

// The result's buffer holds partial sums before the epilogue reads the old elements. A copy this
// large is a kernel.
// CHECK-LABEL: func.func @matmul(
// CHECK: kernel.dispatch ins(%arg1, %arg0 : {{.*}}) outs([[NEW:%.+]] :
// CHECK: kernel.dispatch ins([[NEW]] : {{.*}}) outs(%arg0 :
func.func @matmul(%c: !square {tnp.aliasing_output = 0}, %a: !square) -> !square {
  %p = ndarray.dot_general %a, %a batch [] by [] contract [1] by [0] : (!square, !square) -> !square
  %r = ndarray.add %p, %c : !square
  return %r : !square
}
