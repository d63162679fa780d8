// The transposes of the ops that have regions.
// RUN: tnp-opt %s -ndarray-transpose | FileCheck %s

// Each branch yields the cotangent of what either captures.
// CHECK-LABEL: func.func @cond(
// CHECK: [[R:%.+]] = ndarray.cond %arg0 -> (tensor<f32>)
// CHECK-NEXT: ndarray.negative %arg1
// CHECK: ndarray.yield %arg1 :
// CHECK: return [[R]] :
func.func @cond(%p: tensor<i1>, %x: tensor<f32> {ndarray.linear}) -> tensor<f32> {
  %r = ndarray.cond %p -> (tensor<f32>) {
    %n = ndarray.negative %x : tensor<f32>
    ndarray.yield %n : tensor<f32>
  } else {
    ndarray.yield %x : tensor<f32>
  }
  return %r : tensor<f32>
}

// A for makes its iterations from the last to the first.
// CHECK-LABEL: func.func @for(
// CHECK: ndarray.for 3(%arg0)
// CHECK: [[LAST:%.+]] = ndarray.constant 2 : i64
// CHECK-NEXT: [[INDEX:%.+]] = ndarray.subtract [[LAST]], %arg2
// CHECK-NEXT: [[K:%.+]] = ndarray.convert [[INDEX]]
// CHECK-NEXT: ndarray.multiply %arg1, [[K]]
func.func @for(%x: tensor<f32> {ndarray.linear}) -> tensor<f32> {
  %r = ndarray.for 3 (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%c: tensor<f32>, %i: tensor<i64>):
    %k = ndarray.convert %i : tensor<i64> -> tensor<f32>
    %n = ndarray.multiply %c, %k : tensor<f32>
    ndarray.yield %n : tensor<f32>
  }
  return %r : tensor<f32>
}

// A while counts its iterations, and then visits them backwards with a fixed stack of earlier states.
// CHECK-LABEL: func.func @while(
// CHECK: [[COUNTED:%.+]]:4 = ndarray.while
// CHECK: [[STACK:%.+]] = ndarray.broadcast %arg1 {{.*}} -> tensor<32xf32>
// CHECK-NEXT: [[R:%.+]]:7 = ndarray.while(%arg0, [[COUNTED]]#1, {{.*}}, [[STACK]], %arg2)
// CHECK: return [[R]]#6 :
func.func @while(%p: tensor<i1>, %k: tensor<f32>, %x: tensor<f32> {ndarray.linear}) -> tensor<f32> {
  %r:3 = ndarray.while (%p, %k, %x) : (tensor<i1>, tensor<f32>, tensor<f32>)
      -> (tensor<i1>, tensor<f32>, tensor<f32>) {
  ^bb0(%go: tensor<i1>, %s: tensor<f32>, %c: tensor<f32>):
    %t = ndarray.log %s : tensor<f32>
    %again = ndarray.compare lt %t, %s : tensor<f32>
    %n = ndarray.divide %c, %s : tensor<f32>
    ndarray.yield %again, %t, %n : tensor<i1>, tensor<f32>, tensor<f32>
  }
  return %r#2 : tensor<f32>
}

// The region of an adjoint is its transpose, and need not be linear.
// CHECK-LABEL: func.func @adjoint(
// CHECK-NEXT: [[R:%.+]] = ndarray.minimum %arg1, %arg0
// CHECK-NEXT: return [[R]] :
func.func @adjoint(%limit: tensor<f32>, %x: tensor<f32> {ndarray.linear}) -> tensor<f32> {
  %r = ndarray.adjoint (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%ct: tensor<f32>):
    %clipped = ndarray.minimum %ct, %limit : tensor<f32>
    ndarray.yield %clipped : tensor<f32>
  }
  return %r : tensor<f32>
}
