// The shape of exp, log and tanh as arithmetic. The unit tests measure their accuracy.
// RUN: tnp-opt %s -tnp-expand-math \
// RUN:   | FileCheck %s -implicit-check-not='math.{{exp|log|tanh}}' -implicit-check-not='scf.'

// exp clamps its argument, evaluates a polynomial, and scales by two powers of 2.
// CHECK-LABEL: @exp(
func.func @exp(%x: f32) -> f32 {
  // CHECK-DAG: arith.cmpf olt, %{{.+}}, %arg0
  // CHECK-DAG: arith.cmpf ogt
  // CHECK: math.fma
  // CHECK-COUNT-2: arith.shli %{{.+}}, %c23_i32
  // CHECK: [[R:%.+]] = arith.mulf
  // CHECK-NEXT: return [[R]]
  %r = math.exp %x : f32
  return %r : f32
}

// float64 has its own format.
// CHECK-LABEL: @exp64(
func.func @exp64(%x: f64) -> f64 {
  // CHECK-COUNT-2: arith.shli %{{.+}}, %c52_i64
  %r = math.exp %x : f64
  return %r : f64
}

// log takes the exponent apart, and handles 0, negative numbers and infinity by selection.
// CHECK-LABEL: @log(
func.func @log(%x: f32) -> f32 {
  // CHECK: arith.shrsi %{{.+}}, %c23_i32
  // CHECK-DAG: arith.constant 0xFF800000
  // CHECK-DAG: arith.constant 0x7FC00000
  // CHECK-DAG: arith.constant 0x7F800000
  %r = math.log %x : f32
  return %r : f32
}

// AVX2 cannot convert 64-bit integers, so the exponent is narrowed first.
// CHECK-LABEL: @log64(
func.func @log64(%x: f64) -> f64 {
  // CHECK: arith.sitofp %{{.+}} : i32 to f64
  %r = math.log %x : f64
  return %r : f64
}

// tanh works on the magnitude and then restores the sign, that of zero too.
// CHECK-LABEL: @tanh(
func.func @tanh(%x: f32) -> f32 {
  // CHECK: math.absf %arg0
  // CHECK: [[R:%.+]] = math.copysign %{{.+}}, %arg0
  // CHECK-NEXT: return [[R]]
  %r = math.tanh %x : f32
  return %r : f32
}

// A constant argument is expanded like any other, not folded by the host's libm.
// CHECK-LABEL: @constant(
func.func @constant() -> f32 {
  // CHECK: math.fma
  %one = arith.constant 1.0 : f32
  %r = math.exp %one : f32
  return %r : f32
}

// sqrt is an exact instruction, and stays.
// CHECK-LABEL: @sqrt(
func.func @sqrt(%x: f32) -> f32 {
  // CHECK-NEXT: math.sqrt %arg0
  %r = math.sqrt %x : f32
  return %r : f32
}
