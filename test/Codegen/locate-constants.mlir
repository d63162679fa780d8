// A constant that folding has left without a location takes that of its first user.
// RUN: tnp-opt %s -tnp-locate-constants -mlir-print-debuginfo -mlir-print-local-scope | FileCheck %s

// CHECK: arith.constant 2.0{{.*}} loc("model.py":1:0)
// CHECK: arith.constant 3.0{{.*}} loc("model.py":7:0)
func.func @f(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32 loc(unknown)
  %three = arith.constant 3.0 : f32 loc("model.py":7:0)
  %y = arith.mulf %x, %two : f32 loc("model.py":1:0)
  %z = arith.addf %y, %two : f32 loc("model.py":2:0)
  %w = arith.addf %z, %three : f32 loc("model.py":3:0)
  return %w : f32
}
