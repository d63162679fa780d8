// What the ops that have regions keep for their linear parts.
// RUN: tnp-opt %s -ndarray-split -ndarray-simplify-control | FileCheck %s

// A for stacks the residuals of its iterations.
// CHECK-LABEL: func.func @for(
// CHECK: [[E:%.+]] = ndarray.exp
// CHECK-NEXT: [[ROW:%.+]] = ndarray.reshape [[E]]
// CHECK-NEXT: ndarray.scatter set unique %arg2, [[ROW]][%arg3] {{.*}} -> tensor<3xf32>
// CHECK: func.func @for_linear(
// CHECK: ndarray.gather unique %arg0[%arg3]
// CHECK-NOT: ndarray.exp
func.func @for(%x: tensor<f32>, %d: tensor<f32> {ndarray.linear})
    -> (tensor<f32> {ndarray.linear}) {
  %r:2 = ndarray.for 3 (%x, %d) : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  ^bb0(%c: tensor<f32>, %dc: tensor<f32>, %i: tensor<i64>):
    %e = ndarray.exp %c : tensor<f32>
    %de = ndarray.multiply %dc, %e : tensor<f32>
    ndarray.yield %e, %de : tensor<f32>, tensor<f32>
  }
  return %r#1 : tensor<f32>
}

// A checkpoint keeps what it captures, and computes the rest again.
// CHECK-LABEL: func.func @checkpoint(
// CHECK-NEXT: return %arg0 :
// CHECK: func.func @checkpoint_linear(
// CHECK: [[E:%.+]] = ndarray.exp %arg0
// CHECK-NEXT: ndarray.multiply %arg1, [[E]]
func.func @checkpoint(%x: tensor<f32>, %d: tensor<f32> {ndarray.linear})
    -> (tensor<f32> {ndarray.linear}) {
  %r = ndarray.checkpoint -> (tensor<f32>) {
    %e = ndarray.exp %x : tensor<f32>
    %de = ndarray.multiply %d, %e : tensor<f32>
    ndarray.yield %de : tensor<f32>
  }
  return %r : tensor<f32>
}

// In a for, a branch keeps the element that it reads, and not the array that it reads it from.
// CHECK-LABEL: func.func @branch_in_for(
// CHECK-SAME: -> (tensor<3x1xf32>, tensor<i1>)
// CHECK: func.func @branch_in_for_linear(
// CHECK-NOT: tensor<100xf32>
func.func @branch_in_for(%p: tensor<i1>, %x: tensor<100xf32>, %d: tensor<1xf32> {ndarray.linear})
    -> (tensor<1xf32> {ndarray.linear}) {
  %r:2 = ndarray.for 3 (%x, %d)
      : (tensor<100xf32>, tensor<1xf32>) -> (tensor<100xf32>, tensor<1xf32>) {
  ^bb0(%c: tensor<100xf32>, %dc: tensor<1xf32>, %i: tensor<i64>):
    %dn = ndarray.cond %p -> (tensor<1xf32>) {
      %k = ndarray.gather %c[%i] axes [0] : (tensor<100xf32>, tensor<i64>) -> tensor<1xf32>
      %m = ndarray.multiply %dc, %k : tensor<1xf32>
      ndarray.yield %m : tensor<1xf32>
    } else {
      ndarray.yield %dc : tensor<1xf32>
    }
    %n = ndarray.exp %c : tensor<100xf32>
    ndarray.yield %n, %dn : tensor<100xf32>, tensor<1xf32>
  }
  return %r#1 : tensor<1xf32>
}
