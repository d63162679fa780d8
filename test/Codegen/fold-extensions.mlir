// Which contractions take 16-bit floats as they are.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg -tnp-fold-extensions | FileCheck %s

!half = tensor<8x8xf16>
!single = tensor<8x8xf32>

// The sums are float32, and are rounded afterwards.
// CHECK-LABEL: func.func @halves(
// CHECK-NOT: arith.extf
// CHECK: linalg.contract {{.*}} ins(%arg0, %arg1 : tensor<8x8xf16>, tensor<8x8xf16>) outs(%{{.+}} : tensor<8x8xf32>)
// CHECK: arith.truncf
func.func @halves(%a: !half, %b: !half) -> !half {
  %r = ndarray.dot_general %a, %b batch [] by [] contract [1] by [0] : (!half, !half) -> !half
  return %r : !half
}

// A view of an extension becomes a view of its source.
// CHECK-LABEL: func.func @through_a_view(
// CHECK-NOT: arith.extf
// CHECK: [[T:%.+]] = linalg.generic {{.*}} ins(%arg0 : tensor<8x8xf16>) outs(%{{.+}} : tensor<8x8xf16>)
// CHECK: linalg.contract {{.*}} ins([[T]], %arg0 :
func.func @through_a_view(%a: !half) -> !single {
  %x = ndarray.convert %a : !half -> !single
  %t = ndarray.transpose %x permutation [1, 0] : !single -> !single
  %r = ndarray.dot_general %t, %x batch [] by [] contract [1] by [0] : (!single, !single) -> !single
  return %r : !single
}

// No matrix unit multiplies a float16 by a bfloat16.
// CHECK-LABEL: func.func @two_kinds(
// CHECK: linalg.contract {{.*}} : tensor<8x8xf32>, tensor<8x8xf32>)
func.func @two_kinds(%a: !half, %b: tensor<8x8xbf16>) -> !single {
  %x = ndarray.convert %a : !half -> !single
  %y = ndarray.convert %b : tensor<8x8xbf16> -> !single
  %r = ndarray.dot_general %x, %y batch [] by [] contract [1] by [0] : (!single, !single) -> !single
  return %r : !single
}
