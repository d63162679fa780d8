// Where each value is put. The kernels are stand-ins: only their signatures matter.
// RUN: tnp-opt %s -tnp-plan-memory | FileCheck %s

// A kernel reads its arguments from buffers, and writes its results to the buffers after them.
// CHECK-LABEL: func.func private @step(%arg0: memref<64xf32>, %arg1: memref<64xf32>) attributes
// CHECK-NEXT: [[X:%.+]] = bufferization.to_tensor %arg0 restrict
// CHECK-NEXT: bufferization.materialize_in_destination [[X]] in writable %arg1
func.func private @step(%x: tensor<64xf32>) -> tensor<64xf32> attributes {tnp.kernel} {
  return %x : tensor<64xf32>
}

func.func private @join(%x: tensor<64xf32>, %y: tensor<64xf32>) -> tensor<64xf32>
    attributes {tnp.kernel} {
  return %x : tensor<64xf32>
}

func.func private @bytes(%x: tensor<3xi8>) -> tensor<3xi8> attributes {tnp.kernel} {
  return %x : tensor<3xi8>
}

func.func private @square(%x: tensor<8x8xf32>) -> tensor<8x8xf32> attributes {tnp.kernel} {
  return %x : tensor<8x8xf32>
}

// Results are written in place, and are read from there, so the arena stays empty.
// CHECK-LABEL: func.func @results(
// CHECK-SAME: %arg3: memref<0xi8> {tnp.arena}) {
// CHECK-NEXT: call @step(%arg0, %arg2)
// CHECK-NEXT: call @step(%arg2, %arg1)
// CHECK-NEXT: return
func.func @results(%x: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %a = call @step(%x) : (tensor<64xf32>) -> tensor<64xf32>
  %b = call @step(%a) : (tensor<64xf32>) -> tensor<64xf32>
  return %b, %a : tensor<64xf32>, tensor<64xf32>
}

// A value takes the place of a dead one, but never that of its own kernel's operand.
// CHECK-LABEL: func.func @reuse(
// CHECK-SAME: %arg2: memref<512xi8> {tnp.arena})
// CHECK: [[A:%.+]] = memref.view %arg2[%c0{{.*}}][]
// CHECK: [[B:%.+]] = memref.view %arg2[%c256{{.*}}][]
// CHECK: call @step([[A]], [[B]])
// CHECK: [[C:%.+]] = memref.view %arg2[%c0{{.*}}][]
// CHECK: call @step([[B]], [[C]])
// CHECK: call @step([[C]], %arg1)
func.func @reuse(%x: tensor<64xf32>) -> tensor<64xf32> {
  %a = call @step(%x) : (tensor<64xf32>) -> tensor<64xf32>
  %b = call @step(%a) : (tensor<64xf32>) -> tensor<64xf32>
  %c = call @step(%b) : (tensor<64xf32>) -> tensor<64xf32>
  %r = call @step(%c) : (tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

// A value keeps its place until its last use.
// CHECK-LABEL: func.func @long_lived(
// CHECK-SAME: memref<768xi8> {tnp.arena})
// CHECK: memref.view %arg2[%c512{{.*}}][]
func.func @long_lived(%x: tensor<64xf32>) -> tensor<64xf32> {
  %a = call @step(%x) : (tensor<64xf32>) -> tensor<64xf32>
  %b = call @step(%a) : (tensor<64xf32>) -> tensor<64xf32>
  %c = call @step(%b) : (tensor<64xf32>) -> tensor<64xf32>
  %r = call @join(%a, %c) : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

// Offsets are aligned.
// CHECK-LABEL: func.func @aligned(
// CHECK: memref.view %arg2[%c64][]
func.func @aligned(%x: tensor<3xi8>) -> tensor<3xi8> {
  %a = call @bytes(%x) : (tensor<3xi8>) -> tensor<3xi8>
  %b = call @bytes(%a) : (tensor<3xi8>) -> tensor<3xi8>
  %r = call @bytes(%b) : (tensor<3xi8>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}

// A collapsed value is the same memory under another shape.
// CHECK-LABEL: func.func @collapsed(
// CHECK: [[A:%.+]] = memref.view {{.*}} to memref<8x8xf32>
// CHECK: [[FLAT:%.+]] = memref.reinterpret_cast [[A]] {{.*}} to memref<64xf32>
// CHECK-NEXT: call @step([[FLAT]], %arg1)
func.func @collapsed(%x: tensor<8x8xf32>) -> tensor<64xf32> {
  %a = call @square(%x) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<8x8xf32> into tensor<64xf32>
  %r = call @step(%flat) : (tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

// So a result that is collapsed is still written in place.
// CHECK-LABEL: func.func @collapsed_result(
// CHECK-SAME: memref<0xi8> {tnp.arena})
// CHECK-NEXT: [[SQUARE:%.+]] = memref.reinterpret_cast %arg1 {{.*}} to memref<8x8xf32>
// CHECK-NEXT: call @square(%arg0, [[SQUARE]])
func.func @collapsed_result(%x: tensor<8x8xf32>) -> tensor<64xf32> {
  %a = call @square(%x) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<8x8xf32> into tensor<64xf32>
  return %flat : tensor<64xf32>
}
