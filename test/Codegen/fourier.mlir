// A transform becomes passes, and each of those a kernel of butterflies.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg | FileCheck %s --check-prefix=PASSES
// RUN: tnp-opt %s -tnp-cpu="until=loops vector-bytes=32" | FileCheck %s --check-prefix=LOOPS

// PASSES: [[HALF:%.+]] = ordered.fourier_pass inverse %arg0 axis 1 radix 10 done 1
// PASSES: ordered.fourier_pass inverse [[HALF]] axis 1 radix 6 done 10

// Only the second pass turns its terms. A vector holds two numbers.
// LOOPS: llvm.mlir.global external constant @roots_6x10_of_60_f64
// LOOPS-LABEL: func.func private @fourier_pass0(
// LOOPS-NOT: llvm.mlir.addressof
// LOOPS-COUNT-10: llvm.load {{.*}} -> vector<4xf64>
// LOOPS-LABEL: func.func private @fourier_pass1(
// LOOPS: llvm.mlir.addressof @roots_6x10_of_60_f64
func.func @main(%a: tensor<50x60xcomplex<f64>>) -> tensor<50x60xcomplex<f64>> {
  %r = ndarray.fourier inverse %a axis 1 : tensor<50x60xcomplex<f64>>
  return %r : tensor<50x60xcomplex<f64>>
}
