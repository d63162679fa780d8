// Tangents that are zero for as long as a loop carries a constant.
// RUN: tnp-opt %s -ndarray-guard-tangents | FileCheck %s

!f = tensor<f32>

// The flag is false in the first iteration alone, since the body adds a tangent that is present.
// CHECK-LABEL: func.func @starts_absent(
// CHECK: %[[NO:.*]] = ndarray.constant false
// CHECK: ndarray.for 3(%{{.*}}, %[[NO]])
// CHECK-NEXT: ^bb0({{.*}}, %[[FLAG:[a-z0-9]+]]: tensor<i1>, %{{.*}}: tensor<i64>):
// CHECK: %[[PRODUCT:.*]] = ndarray.multiply
// CHECK-NEXT: %[[PRESENT:.*]] = ndarray.broadcast %[[FLAG]]
// CHECK: %[[SAFE:.*]] = ndarray.select %[[PRESENT]], %[[PRODUCT]],
// CHECK-NEXT: %[[NEXT:.*]] = ndarray.add %[[SAFE]],
// CHECK-NEXT: %[[YES:.*]] = ndarray.constant true
// CHECK-NEXT: ndarray.yield %{{.*}}, %[[NEXT]], %[[YES]]
func.func @starts_absent(%dx: !f {ndarray.linear}) -> !f {
  %zero = ndarray.constant 0.0 : f32 -> !f
  %r:2 = ndarray.for 3(%zero, %zero) : (!f, !f) -> (!f, !f) {
  ^bb0(%c: !f, %d: !f, %i: tensor<i64>):
    %slope = ndarray.log %c : !f
    %product = ndarray.multiply %d, %slope : !f
    %next = ndarray.add %product, %dx : !f
    ndarray.yield %slope, %next : !f, !f
  }
  return %r#1 : !f
}

// CHECK-LABEL: func.func @always_present(
// CHECK-NOT: i1
func.func @always_present(%x: !f, %dx: !f {ndarray.linear}) -> !f {
  %r:2 = ndarray.for 3(%x, %dx) : (!f, !f) -> (!f, !f) {
  ^bb0(%c: !f, %d: !f, %i: tensor<i64>):
    %slope = ndarray.log %c : !f
    %next = ndarray.multiply %d, %slope : !f
    ndarray.yield %slope, %next : !f, !f
  }
  return %r#1 : !f
}

// CHECK-LABEL: func.func @polynomial_slope(
// CHECK-NOT: i1
func.func @polynomial_slope(%dx: !f {ndarray.linear}) -> !f {
  %zero = ndarray.constant 0.0 : f32 -> !f
  %r:2 = ndarray.for 3(%zero, %zero) : (!f, !f) -> (!f, !f) {
  ^bb0(%c: !f, %d: !f, %i: tensor<i64>):
    %slope = ndarray.multiply %c, %c : !f
    %product = ndarray.multiply %d, %slope : !f
    %next = ndarray.add %product, %dx : !f
    ndarray.yield %slope, %next : !f, !f
  }
  return %r#1 : !f
}
