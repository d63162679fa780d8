// Reads of a few elements, which go to where those come from.
// RUN: tnp-opt %s -ndarray-narrow-reads | FileCheck %s

// Starts along different axes pass as they are.
// CHECK-LABEL: func.func @row(
// CHECK-NEXT: ndarray.gather unique %arg0[%arg1, %arg2] axes [0, 1]
// CHECK-NEXT: ndarray.reshape
// CHECK-NEXT: return
func.func @row(%a: tensor<9x64xf32>, %i: tensor<i64>, %j: tensor<i64>) -> tensor<1xf32> {
  %w = ndarray.gather %a[%i] axes [0] : (tensor<9x64xf32>, tensor<i64>) -> tensor<1x64xf32>
  %v = ndarray.reshape %w : tensor<1x64xf32> -> tensor<64xf32>
  %r = ndarray.gather %v[%j] axes [0] : (tensor<64xf32>, tensor<i64>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// Along one axis, each is clamped to its own range before they are added.
// CHECK-LABEL: func.func @clamped(
// CHECK-DAG: %[[ROOM:.*]] = ndarray.constant 36 :
// CHECK-DAG: %[[I:.*]] = ndarray.minimum %{{.*}}, %[[ROOM]]
// CHECK-DAG: %[[INNER:.*]] = ndarray.constant 62 :
// CHECK-DAG: %[[J:.*]] = ndarray.minimum %{{.*}}, %[[INNER]]
// CHECK: %[[START:.*]] = ndarray.add %[[I]], %[[J]]
// CHECK-NEXT: ndarray.gather unique %arg0[%[[START]]]
func.func @clamped(%a: tensor<100xf32>, %i: tensor<i64>, %j: tensor<i64>) -> tensor<2xf32> {
  %w = ndarray.gather %a[%i] axes [0] : (tensor<100xf32>, tensor<i64>) -> tensor<64xf32>
  %r = ndarray.gather %w[%j] axes [0] : (tensor<64xf32>, tensor<i64>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// The start is known only after the update, when a read of the old array would force a copy.
// CHECK-LABEL: func.func @updated(
// CHECK-NEXT: %[[WINDOW:.*]] = ndarray.gather %arg0
// CHECK-NEXT: ndarray.scatter
// CHECK-NEXT: ndarray.arg_reduce
// CHECK-NEXT: ndarray.gather %[[WINDOW]]
func.func @updated(%a: tensor<100xf32>, %u: tensor<2xf32>, %i: tensor<i64>)
    -> (tensor<100xf32>, tensor<2xf32>) {
  %w = ndarray.gather %a[%i] axes [0] : (tensor<100xf32>, tensor<i64>) -> tensor<64xf32>
  %b = ndarray.scatter set %a, %u[%i] axes [0]
      : (tensor<100xf32>, tensor<2xf32>, tensor<i64>) -> tensor<100xf32>
  %j = ndarray.arg_reduce max %b axis 0 : tensor<100xf32> -> tensor<i64>
  %r = ndarray.gather %w[%j] axes [0] : (tensor<64xf32>, tensor<i64>) -> tensor<2xf32>
  return %b, %r : tensor<100xf32>, tensor<2xf32>
}

// CHECK-LABEL: func.func @elementwise(
// CHECK: ndarray.gather
// CHECK-NEXT: ndarray.part {{.*}} -> tensor<1xf32>
func.func @elementwise(%a: tensor<64xcomplex<f32>>, %x: tensor<1xf32>) -> tensor<1xf32> {
  %r = ndarray.for 9(%x) : (tensor<1xf32>) -> tensor<1xf32> {
  ^bb0(%c: tensor<1xf32>, %i: tensor<i64>):
    %p = ndarray.part %a : tensor<64xcomplex<f32>> -> tensor<64xf32>
    %e = ndarray.gather %p[%i] axes [0] : (tensor<64xf32>, tensor<i64>) -> tensor<1xf32>
    ndarray.yield %e : tensor<1xf32>
  }
  return %r : tensor<1xf32>
}
