// The control flow that is decided or not needed.
// RUN: tnp-opt %s -ndarray-simplify-control | FileCheck %s

// A constant predicate leaves one branch.
// CHECK-LABEL: func.func @decided(
// CHECK-NEXT: return %arg1 :
func.func @decided(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %p = ndarray.constant false -> tensor<i1>
  %r = ndarray.cond %p -> (tensor<f32>) {
    ndarray.yield %x : tensor<f32>
  } else {
    ndarray.yield %y : tensor<f32>
  }
  return %r : tensor<f32>
}

// A carry that never changes is its first value, and one that only feeds itself goes.
// CHECK-LABEL: func.func @carries(
// CHECK-NEXT: ndarray.for 3(%arg0) :
// CHECK: [[N:%.+]] = ndarray.add %arg2, %arg1
// CHECK-NEXT: ndarray.yield [[N]] :
func.func @carries(%x: tensor<f32>, %k: tensor<f32>) -> tensor<f32> {
  %r:3 = ndarray.for 3 (%x, %k, %x) : (tensor<f32>, tensor<f32>, tensor<f32>)
      -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  ^bb0(%a: tensor<f32>, %same: tensor<f32>, %unused: tensor<f32>, %i: tensor<i64>):
    %n = ndarray.add %a, %same : tensor<f32>
    %e = ndarray.exp %unused : tensor<f32>
    ndarray.yield %n, %same, %e : tensor<f32>, tensor<f32>, tensor<f32>
  }
  return %r#0 : tensor<f32>
}

// A loop whose results nothing needs stays for its check.
// CHECK-LABEL: func.func @checked(
// CHECK-NEXT: ndarray.for 3() :
// CHECK: ndarray.check
func.func @checked(%x: tensor<f32>) {
  %r = ndarray.for 3 (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%c: tensor<f32>, %i: tensor<i64>):
    ndarray.check %i from 0 to 1 index_error "{}" : tensor<i64>
    ndarray.yield %c : tensor<f32>
  }
  return
}

// A view leaves a loop that does not change it, even from a branch.
// CHECK-LABEL: func.func @view_in_branch(
// CHECK-NEXT: ndarray.slice %arg0
// CHECK-NEXT: ndarray.for
// CHECK: ndarray.cond
// CHECK-NEXT: ndarray.slice %arg2
func.func @view_in_branch(%x: tensor<4xf32>, %p: tensor<i1>) -> tensor<4xf32> {
  %r = ndarray.for 3 (%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%c: tensor<4xf32>, %i: tensor<i64>):
    %n = ndarray.cond %p -> (tensor<4xf32>) {
      %fixed = ndarray.slice %x starts [3] steps [-1] : tensor<4xf32> -> tensor<4xf32>
      %moving = ndarray.slice %c starts [3] steps [-1] : tensor<4xf32> -> tensor<4xf32>
      %sum = ndarray.add %fixed, %moving : tensor<4xf32>
      ndarray.yield %sum : tensor<4xf32>
    } else {
      ndarray.yield %c : tensor<4xf32>
    }
    ndarray.yield %n : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
