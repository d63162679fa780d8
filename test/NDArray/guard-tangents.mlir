// Tangents that are zero for as long as a loop carries a constant.
// RUN: tnp-opt %s -ndarray-guard-tangents | FileCheck %s

!f = tensor<f32>

// The flag is false in the first iteration alone, since the body adds a tangent that is present.
// CHECK-LABEL: func.func @starts_absent(
// CHECK: %[[NO:.*]] = ndarray.constant false
// CHECK: ndarray.for 3(%{{.*}}, %[[NO]])
// CHECK-NEXT: ^bb0(%[[D:.*]]: tensor<f32>, %[[FLAG:.*]]: tensor<i1>, %{{.*}}: tensor<i64>):
// CHECK-NEXT: %[[PRODUCT:.*]] = ndarray.multiply %[[D]],
// CHECK-NEXT: %[[PRESENT:.*]] = ndarray.broadcast %[[FLAG]]
// CHECK: %[[SAFE:.*]] = ndarray.select %[[PRESENT]], %[[PRODUCT]],
// CHECK-NEXT: %[[NEXT:.*]] = ndarray.add %[[SAFE]],
// CHECK-NEXT: %[[YES:.*]] = ndarray.constant true
// CHECK-NEXT: ndarray.yield %[[NEXT]], %[[YES]]
func.func @starts_absent(%slope: !f, %dx: !f {ndarray.linear}) -> !f {
  %zero = ndarray.constant 0.0 : f32 -> !f
  %r = ndarray.for 3(%zero) : (!f) -> !f {
  ^bb0(%d: !f, %i: tensor<i64>):
    %product = ndarray.multiply %d, %slope : !f
    %next = ndarray.add %product, %dx : !f
    ndarray.yield %next : !f
  }
  return %r : !f
}

// CHECK-LABEL: func.func @always_present(
// CHECK-NOT: i1
func.func @always_present(%slope: !f, %dx: !f {ndarray.linear}) -> !f {
  %r = ndarray.for 3(%dx) : (!f) -> !f {
  ^bb0(%d: !f, %i: tensor<i64>):
    %next = ndarray.multiply %d, %slope : !f
    ndarray.yield %next : !f
  }
  return %r : !f
}
