// Which kernels run together, a few rows at a time.
// RUN: tnp-opt %s -split-input-file -tnp-decompose-ops -tnp-ndarray-to-linalg -tnp-expose-slices -tnp-fuse-kernels \
// RUN:   -tnp-form-sweeps \
// RUN:   | FileCheck %s -implicit-check-not='{{kernel\.(dispatch|sweep|time_sweep)}}'

// Kernels that each read only their own rows are one sweep. What passes between them stays in it.
// CHECK-LABEL: func.func @rows(
// CHECK-NEXT: [[R:%.+]] = kernel.sweep rows [1024] tile [{{[0-9]+}}] ins(%arg0 :
// CHECK-NEXT: ^bb0([[X:%.+]]: tensor
// CHECK-NEXT: [[SUMS:%.+]] = kernel.dispatch ins([[X]] :
// CHECK: [[LAST:%.+]] = kernel.dispatch ins([[SUMS]], [[X]] :
// CHECK: kernel.yield [[LAST]] : tensor<1024x256xf32>
// CHECK: return [[R]]
func.func @rows(%x: tensor<1024x256xf32>) -> tensor<1024x256xf32> {
  %s = ndarray.reduce sum %x axes [1] : tensor<1024x256xf32> -> tensor<1024xf32>
  %b = ndarray.broadcast %s axes [0] : tensor<1024xf32> -> tensor<1024x256xf32>
  %r = ndarray.subtract %x, %b : tensor<1024x256xf32>
  return %r : tensor<1024x256xf32>
}

// -----

// Small ones stay apart: they are in the cache as it is.
// CHECK-LABEL: func.func @small(
// CHECK-COUNT-2: kernel.dispatch
func.func @small(%x: tensor<32x256xf32>) -> tensor<32x256xf32> {
  %s = ndarray.reduce sum %x axes [1] : tensor<32x256xf32> -> tensor<32xf32>
  %b = ndarray.broadcast %s axes [0] : tensor<32xf32> -> tensor<32x256xf32>
  %r = ndarray.subtract %x, %b : tensor<32x256xf32>
  return %r : tensor<32x256xf32>
}

// -----

// A reduction over the rows leaves a result for each tile. A new kernel combines them the same way.
// CHECK-LABEL: func.func @columns(
// CHECK-NEXT: [[PARTS:%.+]] = kernel.sweep {{.*}} -> tensor<[[#TILES:]]x256xf32>
// CHECK: [[PART:%.+]] = kernel.dispatch
// CHECK: [[ALL:%.+]] = kernel.partials [[PART]] {{.*}} -> tensor<[[#TILES]]x256xf32>
// CHECK-NEXT: kernel.yield [[ALL]]
// CHECK: [[R:%.+]] = kernel.dispatch ins([[PARTS]] :
// CHECK: arith.constant 0xFF800000
// CHECK: linalg.reduce {{.*}} dimensions = [0]
// CHECK: arith.cmpf ogt
// CHECK: return [[R]]
func.func @columns(%x: tensor<1024x256xf32>) -> tensor<256xf32> {
  %r = ndarray.reduce max %x axes [0] : tensor<1024x256xf32> -> tensor<256xf32>
  return %r : tensor<256xf32>
}

// -----

// What reads such a reduction needs all of its tiles, and so comes after the sweep.
// CHECK-LABEL: func.func @after_columns(
// CHECK-NEXT: [[PARTS:%.+]] = kernel.sweep
// CHECK: kernel.dispatch
// CHECK: [[SUMS:%.+]] = kernel.dispatch ins([[PARTS]] :
// CHECK: kernel.dispatch ins([[SUMS]], %arg0 :
func.func @after_columns(%x: tensor<1024x256xf32>) -> tensor<1024x256xf32> {
  %s = ndarray.reduce sum %x axes [0] : tensor<1024x256xf32> -> tensor<256xf32>
  %b = ndarray.broadcast %s axes [1] : tensor<256xf32> -> tensor<1024x256xf32>
  %r = ndarray.subtract %x, %b : tensor<1024x256xf32>
  return %r : tensor<1024x256xf32>
}

// -----

// A transposed read of an intermediate needs other tiles' rows.
// CHECK-LABEL: func.func @transposed(
// CHECK-NEXT: [[E:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: kernel.dispatch ins([[E]] :
func.func @transposed(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %e = ndarray.exp %x : tensor<512x512xf32>
  %t = ndarray.transpose %e permutation [1, 0] : tensor<512x512xf32> -> tensor<512x512xf32>
  %r = ndarray.add %e, %t : tensor<512x512xf32>
  return %r : tensor<512x512xf32>
}

// -----

// So does a read of its rows in reverse.
// CHECK-LABEL: func.func @reversed(
// CHECK-NEXT: [[E:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: kernel.dispatch ins([[E]] :
func.func @reversed(%x: tensor<65536xf32>) -> tensor<65536xf32> {
  %e = ndarray.exp %x : tensor<65536xf32>
  %back = ndarray.slice %e starts [65535] steps [-1] : tensor<65536xf32> -> tensor<65536xf32>
  %r = ndarray.add %e, %back : tensor<65536xf32>
  return %r : tensor<65536xf32>
}

// -----

// A loop over a stencil moves into a sweep, with a second buffer for its carry.
// CHECK-LABEL: func.func @stencil(
// CHECK-NOT: scf.for
// CHECK: [[SPARE:%.+]] = tensor.empty() : tensor<65536xf32>
// CHECK-NEXT: [[R:%.+]] = kernel.time_sweep iterations 20 {{.*}} halo 1 prologue 0
// CHECK-SAME: carries(%arg0 : {{.*}}) scratch([[SPARE]] :
// CHECK: kernel.dispatch
// CHECK: return [[R]]
func.func @stencil(%x: tensor<65536xf32>) -> tensor<65536xf32> {
  %r = ndarray.for 20 (%x) : (tensor<65536xf32>) -> tensor<65536xf32> {
  ^bb0(%u: tensor<65536xf32>, %i: tensor<i64>):
    %left = ndarray.slice %u starts [0] steps [1] : tensor<65536xf32> -> tensor<65534xf32>
    %right = ndarray.slice %u starts [2] steps [1] : tensor<65536xf32> -> tensor<65534xf32>
    %sum = ndarray.add %left, %right : tensor<65534xf32>
    %next = ndarray.pad %sum starts [1] steps [1] : tensor<65534xf32> -> tensor<65536xf32>
    ndarray.yield %next : tensor<65536xf32>
  }
  return %r : tensor<65536xf32>
}

// -----

// A loop that reads distant rows stays.
// CHECK-LABEL: func.func @distant(
// CHECK: scf.for
// CHECK: kernel.dispatch
func.func @distant(%x: tensor<65536xf32>) -> tensor<65536xf32> {
  %r = ndarray.for 20 (%x) : (tensor<65536xf32>) -> tensor<65536xf32> {
  ^bb0(%u: tensor<65536xf32>, %i: tensor<i64>):
    %back = ndarray.slice %u starts [65535] steps [-1] : tensor<65536xf32> -> tensor<65536xf32>
    %next = ndarray.add %u, %back : tensor<65536xf32>
    ndarray.yield %next : tensor<65536xf32>
  }
  return %r : tensor<65536xf32>
}

// -----

// A deep product with a small result is a reduction over rows too, and its tiles are added up.
// CHECK-LABEL: func.func @deep_product(
// CHECK-NEXT: [[PARTS:%.+]] = kernel.sweep rows [2048] {{.*}} -> tensor<{{[0-9]+}}x2x16xf32>
// CHECK: kernel.dispatch
// CHECK: linalg.contract
// CHECK: kernel.dispatch ins([[PARTS]] :
// CHECK: linalg.reduce
// CHECK: arith.addf
func.func @deep_product(%x: tensor<2x2048xf32>, %y: tensor<2048x16xf32>) -> tensor<2x16xf32> {
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0]
      : (tensor<2x2048xf32>, tensor<2048x16xf32>) -> tensor<2x16xf32>
  return %r : tensor<2x16xf32>
}
