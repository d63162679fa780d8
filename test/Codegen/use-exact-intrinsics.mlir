// RUN: tnp-opt %s -tnp-use-exact-intrinsics | FileCheck %s

// A function that has no instruction is left to libdevice.
// CHECK-LABEL: func.func @root_and_sine(
// CHECK-NEXT: [[ROOT:%.+]] = llvm.call_intrinsic "llvm.sqrt"(%arg0)
// CHECK-NEXT: math.sin [[ROOT]]
func.func @root_and_sine(%x: f32) -> f32 {
  %root = math.sqrt %x : f32
  %sine = math.sin %root : f32
  return %sine : f32
}
