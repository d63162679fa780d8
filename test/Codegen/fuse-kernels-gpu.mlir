// RUN: tnp-opt %s -tnp-gpu=until=linalg | FileCheck %s --check-prefix=GPU
// RUN: tnp-opt %s -tnp-cpu=until=linalg | FileCheck %s --check-prefix=CPU

// On a GPU, one thread would have to do all of a reduction that lies within another.
// GPU-COUNT-2: kernel.dispatch
// CPU: kernel.dispatch
// CPU-NOT: kernel.dispatch
func.func @nested(%a: tensor<9x100xf32>) -> tensor<f32> {
  %rows = ndarray.reduce sum %a axes [1] : tensor<9x100xf32> -> tensor<9xf32>
  %r = ndarray.reduce max %rows axes [0] : tensor<9xf32> -> tensor<f32>
  return %r : tensor<f32>
}
