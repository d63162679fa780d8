// The plain pipeline's form of the ordered ops.
// RUN: tnp-opt %s -tnp-expand-ordered-ops | FileCheck %s

// A scatter inserts one element at a time, and may not write to the caller's array.
// CHECK-LABEL: func.func @scatter(
// CHECK-SAME: %arg0: tensor<9xf32> {bufferization.writable = false}
// CHECK: scf.for [[I:%.+]] = %c0 to %c4 {{.*}} iter_args([[TARGET:%.+]] = %arg0)
// CHECK: [[AT:%.+]] = arith.addi [[I]],
// CHECK-NEXT: [[U:%.+]] = tensor.extract %arg1[[[I]]]
// CHECK: tensor.insert [[U]] into [[TARGET]][[[AT]]]
func.func @scatter(%a: tensor<9xf32>, %u: tensor<4xf32>, %i: tensor<i64>) -> tensor<9xf32> {
  %r = ordered.scatter %a, %u[%i] axes [0]
      : (tensor<9xf32>, tensor<4xf32>, tensor<i64>) -> tensor<9xf32> {
  ^bb0(%update: f32, %old: f32):
    ordered.yield %update : f32
  }
  return %r : tensor<9xf32>
}

// A running combination starts with its first element, and a sort calls the runtime.
// CHECK-LABEL: func.func @cumulative_and_sort(
// CHECK: [[NEXT:%.+]] = arith.mulf [[TERM:%.+]], %
// CHECK: arith.select %{{.+}}, [[TERM]], [[NEXT]]
// CHECK: call @tnp_sort(
func.func @cumulative_and_sort(%a: tensor<4xf32>) -> tensor<4xf32> {
  %c = ordered.cumulative %a axis 0 : tensor<4xf32> {
  ^bb0(%term: f32, %sofar: f32):
    %product = arith.mulf %term, %sofar : f32
    ordered.yield %product : f32
  }
  %r = ordered.sort %c as float : tensor<4xf32> -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A value that is yielded twice gets a copy.
// CHECK-LABEL: func.func @twice(
// CHECK: [[COPY:%.+]] = bufferization.alloc_tensor() copy([[X:%.+]])
// CHECK-NEXT: scf.yield [[X]], [[COPY]]
func.func @twice(%x: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %x)
      -> (tensor<4xf32>, tensor<4xf32>) {
    scf.yield %b, %b : tensor<4xf32>, tensor<4xf32>
  }
  return %r#0 : tensor<4xf32>
}
