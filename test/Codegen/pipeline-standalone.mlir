// RUN: tnp-opt %s --tnp-cpu | FileCheck %s --check-prefix=CPU
// RUN: tnp-opt %s --tnp-standalone | FileCheck %s --check-prefix=X86 --implicit-check-not=tnp_parallel_for
// RUN: tnp-opt %s --tnp-standalone="aarch64 vector-bytes=16" | FileCheck %s --check-prefix=ARM

// CPU: tnp_parallel_for
// X86: Sleef_{{.*}}sinf8{{.*}}avx2
// ARM: Sleef_{{.*}}sinf4{{.*}}advsimd
func.func @main(%a: tensor<1000000xf32>) -> tensor<1000000xf32> {
  %r = ndarray.sin %a : tensor<1000000xf32>
  return %r : tensor<1000000xf32>
}
