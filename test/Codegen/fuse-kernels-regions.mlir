// Fusion inside regions and around scatters.
// RUN: tnp-opt %s -split-input-file -tnp-decompose-ops -tnp-ndarray-to-linalg -tnp-fuse-kernels \
// RUN:   | FileCheck %s -implicit-check-not=kernel.dispatch

// The ops of a body fuse with each other, but not with those outside.
// CHECK-LABEL: func.func @body(
// CHECK-NEXT: [[K:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: scf.for
// CHECK-NEXT: [[N:%.+]] = kernel.dispatch ins(%arg2, [[K]] :
// CHECK: scf.yield [[N]]
func.func @body(%x: tensor<4xf32>) -> tensor<4xf32> {
  %k = ndarray.negative %x : tensor<4xf32>
  %r = ndarray.for 3 (%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%c: tensor<4xf32>, %i: tensor<i64>):
    %a = ndarray.add %c, %k : tensor<4xf32>
    %e = ndarray.exp %a : tensor<4xf32>
    ndarray.yield %e : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

// A scatter computes its updates in its own kernel. Its target and its result are stored.
// CHECK-LABEL: func.func @scatter(
// CHECK-NEXT: [[T:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: [[S:%.+]] = kernel.dispatch ins(%arg1, %arg2 : {{.*}}) outs([[T]] :
// CHECK: kernel.dispatch ins([[S]] :
func.func @scatter(%a: tensor<1024xf32>, %u: tensor<4xf32>, %i: tensor<i64>)
    -> tensor<1024xf32> {
  %t = ndarray.negative %a : tensor<1024xf32>
  %e = ndarray.exp %u : tensor<4xf32>
  %s = ndarray.scatter set %t, %e[%i] axes [0]
      : (tensor<1024xf32>, tensor<4xf32>, tensor<i64>) -> tensor<1024xf32>
  %r = ndarray.abs %s : tensor<1024xf32>
  return %r : tensor<1024xf32>
}

// -----

// Updates that are read from the target are stored first, so that it can change in place.
// CHECK-LABEL: func.func @reads_target(
// CHECK-NEXT: [[U:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: kernel.dispatch ins(%arg1, [[U]] : {{.*}}) outs(%arg0 :
func.func @reads_target(%a: tensor<1024xf32>, %i: tensor<i64>) -> tensor<1024xf32> {
  %u = ndarray.slice %a starts [0] steps [1] : tensor<1024xf32> -> tensor<4xf32>
  %r = ndarray.scatter set %a, %u[%i] axes [0]
      : (tensor<1024xf32>, tensor<4xf32>, tensor<i64>) -> tensor<1024xf32>
  return %r : tensor<1024xf32>
}
