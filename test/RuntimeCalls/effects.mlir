// Upstream's passes go by the ops' memory effects.
// RUN: tnp-opt %s -canonicalize -cse -loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @pure_calls_merge_and_die(
// CHECK-NEXT: [[R:%.+]] = runtime.call "used"
// CHECK-NEXT: return [[R]], [[R]]
func.func @pure_calls_merge_and_die() -> (tensor<f32>, tensor<f32>) {
  %0 = runtime.call "unused"() dtypes ["float32"] : () -> tensor<f32>
  %1 = runtime.call "used"() dtypes ["float32"] : () -> tensor<f32>
  %2 = runtime.call "used"() dtypes ["float32"] : () -> tensor<f32>
  return %1, %2 : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @the_others_stay_in_their_loop(
// CHECK: scf.for
// CHECK-COUNT-2: runtime.call effect "f"
// CHECK-NEXT: runtime.call "writes"
// CHECK-NEXT: runtime.raise
func.func @the_others_stay_in_their_loop(%i: index, %n: index, %out: memref<f32>, %fails: i1, %x: i64) {
  scf.for %k = %i to %n step %i {
    %0 = runtime.call effect "f"() dtypes ["float32"] : () -> tensor<f32>
    %1 = runtime.call effect "f"() dtypes ["float32"] : () -> tensor<f32>
    runtime.call "writes"() into(%out : memref<f32>) dtypes ["float32"] : () -> ()
    runtime.raise if %fails value_error "no"(%x)
  }
  return
}
