// RUN: tnp-opt %s -tnp-expand-inverse-functions | FileCheck %s

// libdevice is accurate enough in float32.
// CHECK-LABEL: func.func @asinh(
// CHECK-NEXT: math.asinh {{.*}} : f32
// CHECK-NOT: math.asinh
// CHECK: math.log {{.*}} : f64
func.func @asinh(%x: f32, %y: f64) -> (f32, f64) {
  %single = math.asinh %x : f32
  %double = math.asinh %y : f64
  return %single, %double : f32, f64
}
