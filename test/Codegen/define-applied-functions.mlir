// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-define-applied-functions | FileCheck %s
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-define-applied-functions=vector-bytes=0 \
// RUN:   | FileCheck %s --check-prefix=GPU

// One definition serves every width. Its loop runs while any lane is not done.
// CHECK: func.func private @tnp_apply_gcd_i64(%{{.+}}: vector<4xi64>, %{{.+}}: vector<4xi64>)
// CHECK: scf.while
// CHECK: vector.reduction <or>
// CHECK-NOT: func.func private
// CHECK-LABEL: func.func @widths(
// CHECK-COUNT-2: call @tnp_apply_gcd_i64(
// CHECK: vector.broadcast
// CHECK: [[LANES:%.+]] = call @tnp_apply_gcd_i64(
// CHECK-NEXT: vector.extract [[LANES]][0]

// Without vector registers, each lane is a call.
// GPU: func.func private @tnp_apply_gcd_i64(%{{.+}}: i64, %{{.+}}: i64)
// GPU-LABEL: func.func @widths(
// GPU-COUNT-8: call @tnp_apply_gcd_i64(
// GPU-NEXT: vector.from_elements
func.func @widths(%many: vector<8xi64>, %one: i64) -> (vector<8xi64>, i64) {
  %a = ordered.apply "gcd"(%many, %many) : (vector<8xi64>, vector<8xi64>) -> vector<8xi64>
  %b = ordered.apply "gcd"(%one, %one) : (i64, i64) -> i64
  return %a, %b : vector<8xi64>, i64
}

// -----

// It stays scalar if all its uses are.
// CHECK: func.func private @tnp_apply_exp_f64(%{{.+}}: f64, %{{.+}}: f64) -> (f64, f64)
// CHECK-LABEL: func.func @scalar(
// CHECK-NEXT: [[Z:%.+]]:2 = call @tnp_apply_exp_f64(%arg0, %arg1)
// CHECK-NEXT: return [[Z]]#0, [[Z]]#1
func.func @scalar(%x: f64, %y: f64) -> (f64, f64) {
  %z:2 = ordered.apply "exp"(%x, %y) : (f64, f64) -> (f64, f64)
  return %z#0, %z#1 : f64, f64
}

// -----

func.func @real_only(%x: f64) -> f64 {
  // expected-error @below {{names no function of this type}}
  %z:2 = ordered.apply "erf"(%x, %x) : (f64, f64) -> (f64, f64)
  return %z#0 : f64
}
