// The derivatives of the ops that have regions.
// RUN: tnp-opt %s -ndarray-jvp='arguments=0 results=0' | FileCheck %s

// Each branch yields a tangent too, which is zero if it depends on none.
// CHECK-LABEL: func.func @cond(
// CHECK-NEXT: [[R:%.+]]:2 = ndarray.cond %arg2
// CHECK-NEXT: ndarray.yield %arg0, %arg3 :
// CHECK: [[ZERO:%.+]] = ndarray.constant 0.0
// CHECK-NEXT: ndarray.yield %arg1, [[ZERO]] :
// CHECK: return [[R]]#0, [[R]]#1 :
func.func @cond(%x: tensor<f32>, %k: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %r = ndarray.cond %p -> (tensor<f32>) {
    ndarray.yield %x : tensor<f32>
  } else {
    ndarray.yield %k : tensor<f32>
  }
  return %r : tensor<f32>
}

// A carry that gains a tangent only in the body starts with one of zero.
// CHECK-LABEL: func.func @for(
// CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
// CHECK-NEXT: ndarray.for 3(%arg1, [[ZERO]])
// CHECK: [[N:%.+]] = ndarray.add %arg3, %arg0
// CHECK-NEXT: [[D:%.+]] = ndarray.add %arg4, %arg2
// CHECK-NEXT: ndarray.yield [[N]], [[D]] :
func.func @for(%x: tensor<f32>, %k: tensor<f32>) -> tensor<f32> {
  %r = ndarray.for 3 (%k) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%c: tensor<f32>, %i: tensor<i64>):
    %n = ndarray.add %c, %x : tensor<f32>
    ndarray.yield %n : tensor<f32>
  }
  return %r : tensor<f32>
}

// The condition gets no tangent.
// CHECK-LABEL: func.func @while(
// CHECK-NEXT: [[R:%.+]]:3 = ndarray.while(%arg1, %arg0, %arg2)
// CHECK: return [[R]]#1, [[R]]#2 :
func.func @while(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %r:2 = ndarray.while (%p, %x) : (tensor<i1>, tensor<f32>) -> (tensor<i1>, tensor<f32>) {
  ^bb0(%go: tensor<i1>, %c: tensor<f32>):
    %again = ndarray.compare lt %c, %x : tensor<f32>
    ndarray.yield %again, %c : tensor<i1>, tensor<f32>
  }
  return %r#1 : tensor<f32>
}

// The rule takes the place of a custom op, and a recur in it becomes that op again.
// CHECK-LABEL: func.func @custom(
// CHECK-NEXT: ndarray.custom(%arg0)
// CHECK: ndarray.floor
// CHECK: ndarray.recur 0
// CHECK: [[R:%.+]] = ndarray.custom(%arg0)
// CHECK: return [[R]], %arg1 :
func.func @custom(%x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.custom (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>):
    %y = ndarray.floor %a : tensor<f32>
    ndarray.yield %y : tensor<f32>
  } jvp {
  ^bb0(%a: tensor<f32>, %da: tensor<f32>):
    %y = ndarray.recur 0 (%a) : (tensor<f32>) -> tensor<f32>
    ndarray.yield %y, %da : tensor<f32>, tensor<f32>
  }
  return %r : tensor<f32>
}
