// Elementary functions become calls of SLEEF.
// RUN: tnp-opt %s -tnp-call-math-library | FileCheck %s
// RUN: tnp-opt %s -tnp-call-math-library='vector-bytes=16' | FileCheck %s -check-prefix=SSE

// A scalar takes one call, and a vector one for each register. Narrow registers have no FMA.
// SSE: call @Sleef_cinz_powd1_u10purec(
// SSE-COUNT-4: call @Sleef_cinz_sinf4_u10sse2(
// CHECK-LABEL: func.func @widths(
// CHECK-NEXT: call @Sleef_finz_powd1_u10purecfma(%arg0, %arg0)
// CHECK: call @Sleef_finz_sinf8_u10avx2(
// CHECK: [[HIGH:%.+]] = vector.shuffle %arg1, %arg1 [8, 9, 10, 11, 12, 13, 14, 15]
// CHECK-NEXT: call @Sleef_finz_sinf8_u10avx2([[HIGH]])
func.func @widths(%x: f64, %v: vector<16xf32>) {
  %p = math.powf %x, %x : f64
  %s = math.sin %v : vector<16xf32>
  return
}

// Spare lanes repeat the last one.
// CHECK-LABEL: func.func @spare_lanes(
// CHECK-NEXT: [[X:%.+]] = vector.shuffle %arg0, %arg0 [0, 1, 2, 2]
// CHECK-NEXT: [[Y:%.+]] = call @Sleef_finz_cosf4_u10avx2128([[X]])
// CHECK-NEXT: vector.shuffle [[Y]], [[Y]] [0, 1, 2]
func.func @spare_lanes(%v: vector<3xf32>) -> vector<3xf32> {
  %r = math.cos %v : vector<3xf32>
  return %r : vector<3xf32>
}
