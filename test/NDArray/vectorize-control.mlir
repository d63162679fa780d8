// Control flow over many rows.
// RUN: tnp-opt %s -ndarray-vectorize='arguments=0 size=5' | FileCheck %s

// Where the predicate differs by row, each branch runs if some row takes it.
// CHECK-LABEL: func.func @cond(
// CHECK-NEXT: [[ANY:%.+]] = ndarray.reduce max %arg0
// CHECK-NEXT: [[TAKEN:%.+]] = ndarray.cond [[ANY]]
// CHECK: ndarray.exp %arg1 : tensor<f32>
// CHECK: ndarray.select %{{.+}}, [[TAKEN]],
func.func @cond(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.cond %p -> (tensor<f32>) {
    %e = ndarray.exp %x : tensor<f32>
    ndarray.yield %e : tensor<f32>
  } else {
    ndarray.yield %x : tensor<f32>
  }
  return %r : tensor<f32>
}

// A carry gets rows only if it comes to differ by row.
// CHECK-LABEL: func.func @for(
// CHECK-NEXT: [[ROWS:%.+]] = ndarray.broadcast %arg1
// CHECK-NEXT: ndarray.for 3([[ROWS]], %arg1) : (tensor<5xf32>, tensor<f32>)
func.func @for(%x: tensor<f32>, %k: tensor<f32>) -> tensor<f32> {
  %r:2 = ndarray.for 3 (%k, %k) : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i64>):
    %n = ndarray.add %a, %x : tensor<f32>
    ndarray.yield %n, %b : tensor<f32>, tensor<f32>
  }
  return %r#0 : tensor<f32>
}

// A while runs until its last row is done, and the rows that are done keep their carries. The
// body works on one copy of a carry that all running rows share.
// CHECK-LABEL: func.func @while(
// CHECK: [[ANY:%.+]] = ndarray.reduce max %arg0
// CHECK-NEXT: ndarray.while([[ANY]], %arg0,
// CHECK: [[N:%.+]] = ndarray.log %arg5 : tensor<f32>
// CHECK: [[ROWS:%.+]] = ndarray.broadcast [[N]]
// CHECK: [[KEPT:%.+]] = ndarray.select %{{.+}}, [[ROWS]], %arg4
// CHECK-NEXT: [[ANY:%.+]] = ndarray.reduce max [[AGAIN:%.+]] axes
// CHECK-NEXT: ndarray.yield [[ANY]], [[AGAIN]], [[KEPT]], [[N]] :
func.func @while(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %r:2 = ndarray.while (%p, %x) : (tensor<i1>, tensor<f32>) -> (tensor<i1>, tensor<f32>) {
  ^bb0(%go: tensor<i1>, %c: tensor<f32>):
    %n = ndarray.log %c : tensor<f32>
    %again = ndarray.compare lt %x, %n : tensor<f32>
    ndarray.yield %again, %n : tensor<i1>, tensor<f32>
  }
  return %r#1 : tensor<f32>
}

// A custom op keeps its rule, which gets rows too.
// CHECK-LABEL: func.func @custom(
// CHECK-NEXT: ndarray.custom(%arg0) : (tensor<5xf32>)
// CHECK: } jvp {
// CHECK-NEXT: ^bb0(%arg1: tensor<5xf32>, %arg2: tensor<5xf32>)
func.func @custom(%x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.custom (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>):
    ndarray.yield %a : tensor<f32>
  } jvp {
  ^bb0(%a: tensor<f32>, %da: tensor<f32>):
    ndarray.yield %a, %da : tensor<f32>, tensor<f32>
  }
  return %r : tensor<f32>
}

// An operand that all rows share gets none, and nor does its tangent.
// CHECK-LABEL: func.func @custom_shared(
// CHECK-NEXT: ndarray.custom(%arg0, %arg1) : (tensor<5xf32>, tensor<f32>) -> (tensor<5xf32>, tensor<f32>)
// CHECK: } jvp {
// CHECK-NEXT: ^bb0({{.*}}: tensor<5xf32>, {{.*}}: tensor<f32>, {{.*}}: tensor<5xf32>, {{.*}}: tensor<f32>)
// CHECK: ndarray.recur 0({{.*}}) : (tensor<5xf32>, tensor<f32>) -> (tensor<5xf32>, tensor<f32>)
func.func @custom_shared(%x: tensor<f32>, %w: tensor<f32>) -> tensor<f32> {
  %r:2 = ndarray.custom (%x, %w) : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    ndarray.yield %a, %b : tensor<f32>, tensor<f32>
  } jvp {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %da: tensor<f32>, %db: tensor<f32>):
    %s:2 = ndarray.recur 0 (%b, %b) : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
    ndarray.yield %s#0, %s#1, %da, %db : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
  }
  return %r#0 : tensor<f32>
}

// The cotangent of a shared input is the sum of the rows', which here is one matrix product.
// CHECK-LABEL: func.func @adjoint_of_a_shared_input(
// CHECK: ndarray.adjoint
// CHECK: %[[SUM:.*]] = ndarray.dot_general {{.*}} batch [] by [] contract [0] by [0]
// CHECK-NEXT: ndarray.yield %[[SUM]] : tensor<3x3xf32>
func.func @adjoint_of_a_shared_input(%x: tensor<3xf32>, %dw: tensor<3x3xf32>) -> tensor<3xf32> {
  %dy = ndarray.adjoint (%dw) : (tensor<3x3xf32>) -> tensor<3xf32> {
  ^bb0(%ct: tensor<3xf32>):
    %outer = ndarray.dot_general %ct, %x batch [] by [] contract [] by []
        : (tensor<3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
    ndarray.yield %outer : tensor<3x3xf32>
  }
  return %dy : tensor<3xf32>
}
