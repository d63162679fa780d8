// The fusion policy. The inputs are lowered first, as ndarray ops are shorter to read.
// RUN: tnp-opt %s -split-input-file -tnp-decompose-ops -tnp-ndarray-to-linalg -tnp-expose-slices -tnp-fuse-kernels \
// RUN:   | FileCheck %s -implicit-check-not=kernel.dispatch

// A chain of elementwise ops is one kernel.
// CHECK-LABEL: func.func @chain(
// CHECK-NEXT: [[R:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: math.exp
// CHECK: arith.negf
// CHECK: return [[R]]
func.func @chain(%x: tensor<4xf32>) -> tensor<4xf32> {
  %e = ndarray.exp %x : tensor<4xf32>
  %r = ndarray.negative %e : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// What reaches no result is dropped.
// CHECK-LABEL: func.func @dead(
// CHECK-NOT: math.exp
// CHECK: kernel.dispatch
// CHECK-NOT: math.exp
func.func @dead(%x: tensor<4xf32>) -> tensor<4xf32> {
  %e = ndarray.exp %x : tensor<4xf32>
  %r = ndarray.negative %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// Views that read each element once fuse, even with a costly producer.
// CHECK-LABEL: func.func @views(
// CHECK: kernel.dispatch
func.func @views(%x: tensor<32x32xf32>) -> tensor<16x32xf32> {
  %e = ndarray.exp %x : tensor<32x32xf32>
  %t = ndarray.transpose %e permutation [1, 0] : tensor<32x32xf32> -> tensor<32x32xf32>
  %s = ndarray.slice %t starts [0, 0] steps [2, 1] : tensor<32x32xf32> -> tensor<16x32xf32>
  %r = ndarray.negative %s : tensor<16x32xf32>
  return %r : tensor<16x32xf32>
}

// -----

// A value that is read twice at the same position is computed once.
// CHECK-LABEL: func.func @diamond(
// CHECK: kernel.dispatch
// CHECK-SAME: -> tensor<4xf32>
// CHECK: math.exp
// CHECK-NOT: math.exp
func.func @diamond(%x: tensor<4xf32>) -> tensor<4xf32> {
  %e = ndarray.exp %x : tensor<4xf32>
  %n = ndarray.negative %e : tensor<4xf32>
  %r = ndarray.add %e, %n : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A cheap op is recomputed under a broadcast.
// CHECK-LABEL: func.func @cheap_repeat(
// CHECK: kernel.dispatch
func.func @cheap_repeat(%x: tensor<32xf32>) -> tensor<32x32xf32> {
  %n = ndarray.negative %x : tensor<32xf32>
  %r = ndarray.broadcast %n axes [1] : tensor<32xf32> -> tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}

// -----

// A costly one is stored.
// CHECK-LABEL: func.func @costly_repeat(
// CHECK: kernel.dispatch
// CHECK: math.exp
// CHECK: kernel.dispatch
func.func @costly_repeat(%x: tensor<32xf32>) -> tensor<32x32xf32> {
  %e = ndarray.exp %x : tensor<32xf32>
  %r = ndarray.broadcast %e axes [1] : tensor<32xf32> -> tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}

// -----

// So is a costly one that is read at two positions.
// CHECK-LABEL: func.func @two_positions(
// CHECK: kernel.dispatch
// CHECK: math.exp
// CHECK: kernel.dispatch
// CHECK: arith.addf
func.func @two_positions(%x: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %e = ndarray.exp %x : tensor<32x32xf32>
  %t = ndarray.transpose %e permutation [1, 0] : tensor<32x32xf32> -> tensor<32x32xf32>
  %r = ndarray.add %e, %t : tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}

// -----

// A cheap op is copied into each kernel that reads it.
// CHECK-LABEL: func.func @cheap_shared(
// CHECK: kernel.dispatch
// CHECK: arith.negf
// CHECK: kernel.dispatch
// CHECK: arith.negf
func.func @cheap_shared(%x: tensor<32x48xf32>) -> (tensor<48xf32>, tensor<32xf32>) {
  %v = ndarray.negative %x : tensor<32x48xf32>
  %a = ndarray.reduce sum %v axes [0] : tensor<32x48xf32> -> tensor<48xf32>
  %b = ndarray.reduce sum %v axes [1] : tensor<32x48xf32> -> tensor<32xf32>
  return %a, %b : tensor<48xf32>, tensor<32xf32>
}

// -----

// A costly one gets its own kernel.
// CHECK-LABEL: func.func @costly_shared(
// CHECK: kernel.dispatch
// CHECK: math.exp
// CHECK: kernel.dispatch
// CHECK-NOT: math.exp
// CHECK: kernel.dispatch
func.func @costly_shared(%x: tensor<32x48xf32>) -> (tensor<48xf32>, tensor<32xf32>) {
  %v = ndarray.exp %x : tensor<32x48xf32>
  %a = ndarray.reduce sum %v axes [0] : tensor<32x48xf32> -> tensor<48xf32>
  %b = ndarray.reduce sum %v axes [1] : tensor<32x48xf32> -> tensor<32xf32>
  return %a, %b : tensor<48xf32>, tensor<32xf32>
}

// -----

// Elementwise work on both sides of a reduction fuses with it.
// CHECK-LABEL: func.func @around_reduce(
// CHECK: kernel.dispatch
// CHECK: math.exp
// CHECK: linalg.reduce
// CHECK: math.log
func.func @around_reduce(%x: tensor<32x32xf32>) -> tensor<32xf32> {
  %e = ndarray.exp %x : tensor<32x32xf32>
  %s = ndarray.reduce sum %e axes [1] : tensor<32x32xf32> -> tensor<32xf32>
  %r = ndarray.log %s : tensor<32xf32>
  return %r : tensor<32xf32>
}

// -----

// A reduction is never recomputed.
// CHECK-LABEL: func.func @repeated_reduce(
// CHECK: kernel.dispatch
// CHECK: linalg.reduce
// CHECK: kernel.dispatch
// CHECK: arith.subf
func.func @repeated_reduce(%x: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %s = ndarray.reduce sum %x axes [1] : tensor<32x32xf32> -> tensor<32xf32>
  %b = ndarray.broadcast %s axes [0] : tensor<32xf32> -> tensor<32x32xf32>
  %r = ndarray.subtract %x, %b : tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}

// -----

// A reduction fuses into another.
// CHECK-LABEL: func.func @nested_reduce(
// CHECK: kernel.dispatch
func.func @nested_reduce(%x: tensor<32x32xf32>) -> tensor<f32> {
  %s = ndarray.reduce sum %x axes [1] : tensor<32x32xf32> -> tensor<32xf32>
  %r = ndarray.reduce max %s axes [0] : tensor<32xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// But only to a small depth.
// CHECK-LABEL: func.func @deep_reduce(
// CHECK: kernel.dispatch
// CHECK: kernel.dispatch
func.func @deep_reduce(%x: tensor<8x8x8xf32>) -> tensor<f32> {
  %a = ndarray.reduce sum %x axes [2] : tensor<8x8x8xf32> -> tensor<8x8xf32>
  %b = ndarray.reduce max %a axes [1] : tensor<8x8xf32> -> tensor<8xf32>
  %r = ndarray.reduce min %b axes [0] : tensor<8xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// -----

// A product takes in a cheap operand, and elementwise work on its result.
// CHECK-LABEL: func.func @product(
// CHECK: kernel.dispatch
// CHECK: arith.negf
// CHECK: linalg.contract
// CHECK: math.absf
func.func @product(%x: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %n = ndarray.negative %x : tensor<32x32xf32>
  %p = ndarray.dot_general %n, %x batch [] by [] contract [1] by [0]
      : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
  %r = ndarray.abs %p : tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}

// -----

// Its result is stored for a reduction.
// CHECK-LABEL: func.func @reduce_of_product(
// CHECK: kernel.dispatch
// CHECK: linalg.contract
// CHECK: kernel.dispatch
// CHECK: linalg.reduce
func.func @reduce_of_product(%x: tensor<32x32xf32>) -> tensor<32xf32> {
  %p = ndarray.dot_general %x, %x batch [] by [] contract [1] by [0]
      : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
  %r = ndarray.reduce sum %p axes [1] : tensor<32x32xf32> -> tensor<32xf32>
  return %r : tensor<32xf32>
}

// -----

// A product reads each element many times, so a costly operand is stored.
// CHECK-LABEL: func.func @product_of_costly(
// CHECK: kernel.dispatch
// CHECK: math.exp
// CHECK: kernel.dispatch
// CHECK: linalg.contract
func.func @product_of_costly(%x: tensor<32x32xf32>, %y: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %e = ndarray.exp %x : tensor<32x32xf32>
  %r = ndarray.dot_general %e, %y batch [] by [] contract [1] by [0]
      : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}

// -----

// So is a reduction that a product reads, even if only once.
// CHECK-LABEL: func.func @product_of_reduce(
// CHECK: kernel.dispatch
// CHECK: linalg.reduce
// CHECK: kernel.dispatch
// CHECK: linalg.contract
func.func @product_of_reduce(%x: tensor<32x32x8xf32>, %y: tensor<32x1xf32>) -> tensor<32x1xf32> {
  %s = ndarray.reduce sum %x axes [2] : tensor<32x32x8xf32> -> tensor<32x32xf32>
  %r = ndarray.dot_general %s, %y batch [] by [] contract [1] by [0]
      : (tensor<32x32xf32>, tensor<32x1xf32>) -> tensor<32x1xf32>
  return %r : tensor<32x1xf32>
}

// -----

// A result that another one reads in step is stored by the same kernel.
// CHECK-LABEL: func.func @two_results(
// CHECK: [[R:%.+]]:2 = kernel.dispatch ins(%arg0 :
// CHECK: return [[R]]#0, [[R]]#1
func.func @two_results(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %e = ndarray.exp %x : tensor<4xf32>
  %r = ndarray.negative %e : tensor<4xf32>
  return %e, %r : tensor<4xf32>, tensor<4xf32>
}

// -----

// Not if it is read at other positions.
// CHECK-LABEL: func.func @out_of_step(
// CHECK: kernel.dispatch
// CHECK: kernel.dispatch
func.func @out_of_step(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %e = ndarray.exp %x : tensor<4xf32>
  %r = ndarray.slice %e starts [3] steps [-1] : tensor<4xf32> -> tensor<4xf32>
  return %e, %r : tensor<4xf32>, tensor<4xf32>
}

// -----

// Not if the shapes differ.
// CHECK-LABEL: func.func @other_shape(
// CHECK: kernel.dispatch
// CHECK: kernel.dispatch
func.func @other_shape(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4x1xf32>) {
  %e = ndarray.exp %x : tensor<4xf32>
  %r = ndarray.broadcast %e axes [0] : tensor<4xf32> -> tensor<4x1xf32>
  return %e, %r : tensor<4xf32>, tensor<4x1xf32>
}

// -----

// Not if it is needed in memory before that kernel runs.
// CHECK-LABEL: func.func @needed_earlier(
// CHECK: kernel.dispatch
// CHECK: kernel.dispatch
func.func @needed_earlier(%x: tensor<32x32xf32>) -> (tensor<1024xf32>, tensor<32x32xf32>) {
  %e = ndarray.exp %x : tensor<32x32xf32>
  %flat = ndarray.reshape %e : tensor<32x32xf32> -> tensor<1024xf32>
  %r = ndarray.negative %e : tensor<32x32xf32>
  return %flat, %r : tensor<1024xf32>, tensor<32x32xf32>
}

// -----

// Merging axes needs its operand in memory.
// CHECK-LABEL: func.func @collapse(
// CHECK: [[N:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: [[FLAT:%.+]] = tensor.collapse_shape [[N]]
// CHECK-NEXT: kernel.dispatch ins([[FLAT]] :
func.func @collapse(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %n = ndarray.negative %x : tensor<2x3xf32>
  %flat = ndarray.reshape %n : tensor<2x3xf32> -> tensor<6xf32>
  %r = ndarray.abs %flat : tensor<6xf32>
  return %r : tensor<6xf32>
}

// -----

// An insertion does not: the ops before and after a pad share its kernel.
// CHECK-LABEL: func.func @pad(
// CHECK: kernel.dispatch
// CHECK: math.exp
// CHECK: tensor.insert_slice
// CHECK: arith.negf
func.func @pad(%x: tensor<30xf32>) -> tensor<32xf32> {
  %e = ndarray.exp %x : tensor<30xf32>
  %p = ndarray.pad %e starts [1] steps [1] : tensor<30xf32> -> tensor<32xf32>
  %r = ndarray.negative %p : tensor<32xf32>
  return %r : tensor<32xf32>
}

// -----

// A returned argument needs no kernel: the memory plan copies it.
// CHECK-LABEL: func.func @returns_argument(
// CHECK-NEXT: return %arg0
func.func @returns_argument(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

// A value that is returned twice is stored once.
// CHECK-LABEL: func.func @returns_twice(
// CHECK-NEXT: [[R:%.+]] = kernel.dispatch ins(%arg0 :
// CHECK: return [[R]], [[R]]
func.func @returns_twice(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %r = ndarray.exp %x : tensor<4xf32>
  return %r, %r : tensor<4xf32>, tensor<4xf32>
}

// -----

// Results of one shape that read the same array share a kernel, though neither reads the other.
// CHECK-LABEL: func.func @siblings(
// CHECK-NEXT: [[R:%.+]]:2 = kernel.dispatch ins(%arg0 :
// CHECK: return [[R]]#0, [[R]]#1
func.func @siblings(%x: tensor<1024xf32>) -> (tensor<1024xf32>, tensor<1024xf32>) {
  %a = ndarray.exp %x : tensor<1024xf32>
  %b = ndarray.sqrt %x : tensor<1024xf32>
  return %a, %b : tensor<1024xf32>, tensor<1024xf32>
}

// -----

// Not if they have nothing in common.
// CHECK-LABEL: func.func @strangers(
// CHECK-NEXT: kernel.dispatch ins(%arg0 :
// CHECK: kernel.dispatch ins(%arg1 :
func.func @strangers(%x: tensor<1024xf32>, %y: tensor<1024xf32>)
    -> (tensor<1024xf32>, tensor<1024xf32>) {
  %a = ndarray.exp %x : tensor<1024xf32>
  %b = ndarray.sqrt %y : tensor<1024xf32>
  return %a, %b : tensor<1024xf32>, tensor<1024xf32>
}

// -----

// What is far larger than its sources, like exp(a[:, None] - b[None]), is computed again by each
// reader and never stored.
// CHECK-LABEL: func.func @expansion(
// CHECK-NEXT: kernel.dispatch {{.*}} -> tensor<4096xf32>
// CHECK: math.exp
// CHECK: kernel.dispatch {{.*}} -> tensor<2048xf32>
// CHECK: math.exp
func.func @expansion(%a: tensor<2048xf32>, %b: tensor<4096xf32>)
    -> (tensor<4096xf32>, tensor<2048xf32>) {
  %x = ndarray.broadcast %a axes [0] : tensor<2048xf32> -> tensor<2048x4096xf32>
  %y = ndarray.broadcast %b axes [1] : tensor<4096xf32> -> tensor<2048x4096xf32>
  %d = ndarray.subtract %x, %y : tensor<2048x4096xf32>
  %e = ndarray.exp %d : tensor<2048x4096xf32>
  %columns = ndarray.reduce sum %e axes [0] : tensor<2048x4096xf32> -> tensor<4096xf32>
  %rows = ndarray.reduce sum %e axes [1] : tensor<2048x4096xf32> -> tensor<2048xf32>
  return %columns, %rows : tensor<4096xf32>, tensor<2048xf32>
}

// -----

// A costly expansion that fits into a cache is stored.
// CHECK-LABEL: func.func @small_expansion(
// CHECK-NEXT: [[E:%.+]] = kernel.dispatch {{.*}} -> tensor<32x64xf32>
// CHECK: kernel.dispatch ins([[E]] :
// CHECK: kernel.dispatch ins([[E]] :
func.func @small_expansion(%a: tensor<32xf32>, %b: tensor<64xf32>)
    -> (tensor<64xf32>, tensor<32xf32>) {
  %x = ndarray.broadcast %a axes [0] : tensor<32xf32> -> tensor<32x64xf32>
  %y = ndarray.broadcast %b axes [1] : tensor<64xf32> -> tensor<32x64xf32>
  %d = ndarray.subtract %x, %y : tensor<32x64xf32>
  %e = ndarray.exp %d : tensor<32x64xf32>
  %columns = ndarray.reduce sum %e axes [0] : tensor<32x64xf32> -> tensor<64xf32>
  %rows = ndarray.reduce sum %e axes [1] : tensor<32x64xf32> -> tensor<32xf32>
  return %columns, %rows : tensor<64xf32>, tensor<32xf32>
}
