// Arguments that are too large for the math library.
// RUN: tnp-opt %s -tnp-extend-math-range | FileCheck %s

// Above 88, cosh(x) is e^2 cosh(x - 2).
// CHECK-LABEL: func.func @cosh(
// CHECK: arith.constant 8.800000e+01
// CHECK-NEXT: [[LARGE:%.+]] = arith.cmpf ogt
// CHECK: arith.subf
// CHECK: [[X:%.+]] = arith.select [[LARGE]], %{{.+}}, %arg0
// CHECK: [[E2:%.+]] = arith.constant 7.389
// CHECK: [[FACTOR:%.+]] = arith.select [[LARGE]], [[E2]],
// CHECK-NEXT: [[Y:%.+]] = math.cosh [[X]]
// CHECK-NEXT: arith.mulf [[Y]], [[FACTOR]]
func.func @cosh(%x: f32) -> f32 {
  %r = math.cosh %x : f32
  return %r : f32
}

// Above 1e154, log1p(x) is twice that of the square root.
// CHECK-LABEL: func.func @log1p(
// CHECK: arith.constant 1.000000e+154
// CHECK: math.sqrt
// CHECK: [[Y:%.+]] = math.log1p
// CHECK-NEXT: arith.mulf [[Y]],
func.func @log1p(%x: f64) -> f64 {
  %r = math.log1p %x : f64
  return %r : f64
}
