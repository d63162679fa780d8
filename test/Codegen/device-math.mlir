// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-expand-inverse-functions -tnp-define-device-math | FileCheck %s

// CHECK-LABEL: func.func private @tnp_apply_gcd(
// CHECK: scf.while
// CHECK: arith.remui
// CHECK-LABEL: func.func @functions(
// CHECK: call @tnp_apply_gcd(
// CHECK: llvm.call_intrinsic "llvm.sqrt"
// CHECK: math.asinh {{.*}} : f32
// CHECK-NOT: math.asinh
// CHECK: math.log {{.*}} : f64
func.func @functions(%n: i64, %x: f32, %y: f64) -> (i64, f32, f32, f64) {
  %gcd = ordered.apply "gcd" (%n, %n) : i64
  %root = math.sqrt %x : f32
  %single = math.asinh %x : f32
  %double = math.asinh %y : f64
  return %gcd, %root, %single, %double : i64, f32, f32, f64
}

// -----

// expected-error @below {{is no function that can be generated}}
func.func private @tnp_apply_zeta(i128, i128) -> i128
