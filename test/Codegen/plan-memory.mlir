// Where each value is put. The kernels are stand-ins: only their operands matter.
// RUN: tnp-opt %s -tnp-plan-memory | FileCheck %s

// Results are written in place, and are read from there, so the arena stays empty.
// CHECK-LABEL: func.func @results(
// CHECK-SAME: %arg3: memref<0xi8> {tnp.arena}) {
// CHECK-NEXT: kernel.dispatch ins(%arg0 : {{.*}}) outs(%arg2 :
// CHECK: }
// CHECK-NEXT: kernel.dispatch ins(%arg2 : {{.*}}) outs(%arg1 :
// CHECK: }
// CHECK-NEXT: return
func.func @results(%x: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %a = kernel.dispatch ins(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  %b = kernel.dispatch ins(%a : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return %b, %a : tensor<64xf32>, tensor<64xf32>
}

// A value takes the place of a dead one, but never that of its own kernel's operand.
// CHECK-LABEL: func.func @reuse(
// CHECK-SAME: %arg2: memref<512xi8> {tnp.arena})
// CHECK: [[A:%.+]] = memref.view %arg2[%c0{{.*}}][]
// CHECK: [[B:%.+]] = memref.view %arg2[%c256{{.*}}][]
// CHECK: kernel.dispatch ins([[A]] : {{.*}}) outs([[B]] :
// CHECK: [[C:%.+]] = memref.view %arg2[%c0{{.*}}][]
// CHECK: kernel.dispatch ins([[B]] : {{.*}}) outs([[C]] :
// CHECK: kernel.dispatch ins([[C]] : {{.*}}) outs(%arg1 :
func.func @reuse(%x: tensor<64xf32>) -> tensor<64xf32> {
  %a = kernel.dispatch ins(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  %b = kernel.dispatch ins(%a : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  %c = kernel.dispatch ins(%b : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  %r = kernel.dispatch ins(%c : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

// A value keeps its place until its last use.
// CHECK-LABEL: func.func @long_lived(
// CHECK-SAME: memref<768xi8> {tnp.arena})
// CHECK: memref.view %arg2[%c512{{.*}}][]
func.func @long_lived(%x: tensor<64xf32>) -> tensor<64xf32> {
  %a = kernel.dispatch ins(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  %b = kernel.dispatch ins(%a : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  %c = kernel.dispatch ins(%b : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  %r = kernel.dispatch ins(%a, %c : tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>, %in1: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

// Offsets are aligned.
// CHECK-LABEL: func.func @aligned(
// CHECK: memref.view %arg2[%c64][]
func.func @aligned(%x: tensor<3xi8>) -> tensor<3xi8> {
  %a = kernel.dispatch ins(%x : tensor<3xi8>) -> tensor<3xi8> {
  ^bb0(%in: tensor<3xi8>):
    kernel.yield %in : tensor<3xi8>
  }
  %b = kernel.dispatch ins(%a : tensor<3xi8>) -> tensor<3xi8> {
  ^bb0(%in: tensor<3xi8>):
    kernel.yield %in : tensor<3xi8>
  }
  %r = kernel.dispatch ins(%b : tensor<3xi8>) -> tensor<3xi8> {
  ^bb0(%in: tensor<3xi8>):
    kernel.yield %in : tensor<3xi8>
  }
  return %r : tensor<3xi8>
}

// A collapsed value is the same memory under another shape.
// CHECK-LABEL: func.func @collapsed(
// CHECK: [[A:%.+]] = memref.view {{.*}} to memref<8x8xf32>
// CHECK: [[FLAT:%.+]] = memref.reinterpret_cast [[A]] {{.*}} to memref<64xf32>
// CHECK-NEXT: kernel.dispatch ins([[FLAT]] : {{.*}}) outs(%arg1 :
func.func @collapsed(%x: tensor<8x8xf32>) -> tensor<64xf32> {
  %a = kernel.dispatch ins(%x : tensor<8x8xf32>) -> tensor<8x8xf32> {
  ^bb0(%in: tensor<8x8xf32>):
    kernel.yield %in : tensor<8x8xf32>
  }
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<8x8xf32> into tensor<64xf32>
  %r = kernel.dispatch ins(%flat : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

// So a result that is collapsed is still written in place.
// CHECK-LABEL: func.func @collapsed_result(
// CHECK-SAME: memref<0xi8> {tnp.arena})
// CHECK-NEXT: [[SQUARE:%.+]] = memref.reinterpret_cast %arg1 {{.*}} to memref<8x8xf32>
// CHECK-NEXT: kernel.dispatch ins(%arg0 : {{.*}}) outs([[SQUARE]] :
func.func @collapsed_result(%x: tensor<8x8xf32>) -> tensor<64xf32> {
  %a = kernel.dispatch ins(%x : tensor<8x8xf32>) -> tensor<8x8xf32> {
  ^bb0(%in: tensor<8x8xf32>):
    kernel.yield %in : tensor<8x8xf32>
  }
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<8x8xf32> into tensor<64xf32>
  return %flat : tensor<64xf32>
}
