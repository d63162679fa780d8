// Turning placeholder extents into run-time ones.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-make-strided-kernel | FileCheck %s

// Each extent but 1 becomes dynamic, and the result becomes a buffer.
// CHECK-LABEL: @extents(
// CHECK-SAME: %arg0: memref<?x1xf32>, %arg1: memref<?x1xf32>)
// CHECK-NEXT: kernel.dispatch ins(%arg0 : {{.*}}) outs(%arg1 :
// CHECK-NEXT: ^bb0([[X:%.+]]: tensor<?x1xf32>, %{{.+}}: tensor<?x1xf32>)
// CHECK: kernel.yield [[X]]
func.func @extents(%x: tensor<2x1xf32>) -> tensor<2x1xf32> {
  return %x : tensor<2x1xf32>
}

// -----

// Strides come from the attributes.
// CHECK-LABEL: @strides(
// CHECK-SAME: %arg0: memref<?xf32, strided<[?]>>, %arg1: memref<?xf32, strided<[1]>>)
func.func @strides(%x: tensor<2xf32> {tnp.strides = strided<[?]>})
    -> (tensor<2xf32> {tnp.strides = strided<[1]>}) {
  return %x : tensor<2xf32>
}

// -----

// A placeholder stands for the extent of a buffer that has it, be that a result.
// CHECK-LABEL: @placeholders(
// CHECK: ^bb0([[X:%.+]]: tensor<?xf32>, [[R:%.+]]: tensor
// CHECK-DAG: [[TWO:%.+]] = tensor.dim [[X]], %c0
// CHECK-DAG: [[THREE:%.+]] = tensor.dim [[R]], %c0
// CHECK: tensor.empty([[THREE]], [[TWO]]) : tensor<?x1x?xf32>
func.func @placeholders(%x: tensor<2xf32>) -> tensor<3x1x2xf32> {
  %e = tensor.empty() : tensor<3x1x2xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : tensor<2xf32>) outs(%e : tensor<3x1x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<3x1x2xf32>
  return %r : tensor<3x1x2xf32>
}

// -----

// Any other extent cannot be known.
func.func @f(%x: tensor<2xf32>) {
  // expected-error @below {{has an extent that no argument or result has: 5}}
  %r = tensor.empty() : tensor<5xf32>
  return
}
