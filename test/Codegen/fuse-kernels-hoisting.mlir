// What a loop would store again on each iteration is stored once, before it.
// RUN: tnp-opt %s -split-input-file -tnp-ndarray-to-linalg -tnp-fuse-kernels \
// RUN:   | FileCheck %s -implicit-check-not=kernel.dispatch

// The operand of a sort must be stored. It leaves the branch too, but a long sum stays there.
// CHECK-LABEL: func.func @invariant(
// CHECK: kernel.dispatch ins(%arg0 :
// CHECK: scf.for
// CHECK: scf.if
// CHECK-NEXT: ordered.sort
// CHECK: else
// CHECK-NEXT: kernel.dispatch ins(%arg1 :
// CHECK: ordered.sort
func.func @invariant(%x: tensor<32xf32>, %m: tensor<32x9xf32>, %p: tensor<i1>) -> tensor<32xf32> {
  %r = ndarray.for 3 (%x) : (tensor<32xf32>) -> tensor<32xf32> {
  ^bb0(%c: tensor<32xf32>, %i: tensor<i64>):
    %n = ndarray.cond %p -> (tensor<32xf32>) {
      %back = ndarray.slice %x starts [31] steps [-1] : tensor<32xf32> -> tensor<32xf32>
      %s = ndarray.sort %back : tensor<32xf32> -> tensor<32xf32>
      ndarray.yield %s : tensor<32xf32>
    } else {
      %sums = ndarray.reduce sum %m axes [1] : tensor<32x9xf32> -> tensor<32xf32>
      %s = ndarray.sort %sums : tensor<32xf32> -> tensor<32xf32>
      ndarray.yield %s : tensor<32xf32>
    }
    ndarray.yield %n : tensor<32xf32>
  }
  return %r : tensor<32xf32>
}

// -----

// The target of a scatter stays, since each iteration would have to copy it.
// CHECK-LABEL: func.func @updated(
// CHECK: scf.for
// CHECK-COUNT-2: kernel.dispatch
func.func @updated(%x: tensor<32xf32>, %u: tensor<1xf32>) -> tensor<32xf32> {
  %r = ndarray.for 3 (%x) : (tensor<32xf32>) -> tensor<32xf32> {
  ^bb0(%c: tensor<32xf32>, %i: tensor<i64>):
    %zeros = ndarray.constant 0.0 : f32 -> tensor<32xf32>
    %n = ndarray.scatter set %zeros, %u[%i] axes [0]
        : (tensor<32xf32>, tensor<1xf32>, tensor<i64>) -> tensor<32xf32>
    ndarray.yield %n : tensor<32xf32>
  }
  return %r : tensor<32xf32>
}
