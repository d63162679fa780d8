// Which calls are replaced by their kernels.
// RUN: tnp-opt %s -tnp-inline-small-kernels | FileCheck %s -implicit-check-not=@straight

func.func private @straight(%x: f32, %to: memref<f32>) {
  memref.store %x, %to[] : memref<f32>
  return
}

func.func private @looping(%n: index) {
  scf.for %i = %n to %n step %n {
  }
  return
}

// A kernel without a loop is copied into the loop that calls it, and is then removed.
// CHECK-LABEL: func.func @main(
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.store %arg0, %arg1[]
// CHECK-NEXT: call @looping(
func.func @main(%x: f32, %to: memref<f32>, %n: index) {
  scf.for %i = %n to %n step %n {
    func.call @straight(%x, %to) : (f32, memref<f32>) -> ()
    func.call @looping(%n) : (index) -> ()
  }
  return
}
