// Every op that a pipeline leaves has a source location, and arithmetic has its own line.
// DEFINE: %{opt} = tnp-opt %s -mlir-print-debuginfo -mlir-print-local-scope
// DEFINE: %{located} = FileCheck %s -implicit-check-not='loc(unknown)'
// RUN: %{opt} -tnp-cpu | %{located}
// RUN: %{opt} -tnp-standalone | %{located}
// RUN: %{opt} -tnp-plain | %{located}
// RUN: %{opt} -tnp-gpu=until=loops | %{located}
// RUN: %{opt} -tnp-gpu | %{located} -check-prefix=LAUNCHES

// CHECK: {{fmul|mulf}} {{.*}} loc("multiply"("model.py":1:0))
// CHECK: {{fsub|subf}} {{.*}} loc("subtract"("model.py":2:0))
// LAUNCHES: llvm.call @tnp_gpu_launch({{.*}}"model.py":1:0
func.func @main(%x: tensor<100000xf32>) -> tensor<100000xf32> {
  %two = ndarray.constant 2.0 : f32 -> tensor<100000xf32> loc("model.py":1:0)
  %square = ndarray.multiply %x, %x : tensor<100000xf32> loc("model.py":1:0)
  %y = ndarray.subtract %square, %two : tensor<100000xf32> loc("model.py":2:0)
  return %y : tensor<100000xf32>
}
