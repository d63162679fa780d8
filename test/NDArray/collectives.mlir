// RUN: tnp-opt %s --canonicalize --cse --ndarray-simplify-control | FileCheck %s --check-prefix=KEPT
// RUN: tnp-opt %s --ndarray-jvp="arguments=0 results=0" --ndarray-split --ndarray-transpose | FileCheck %s --check-prefix=BACK
// RUN: tnp-opt %s --ndarray-vectorize="arguments=0 size=5" | FileCheck %s --check-prefix=ROWS
// RUN: tnp-opt %s --tnp-cpu="until=linalg" | FileCheck %s --check-prefix=LINALG

// Neither is merged or dropped, though nothing uses them.
// KEPT-COUNT-2: ndarray.collective send_receive %arg0 among 4 to 1 "halo"

// Their transposes run on zeros, since other ranks send theirs.
// BACK-LABEL: @main_linear
// BACK: ndarray.collective reduce %{{.*}} among 4 to 2 "the way back of the derivative of weights"
// BACK-COUNT-2: ndarray.collective send_receive %{{.*}} among 4 from 1 "the way back of the derivative of halo"

// ROWS: ndarray.collective broadcast %arg0 among 4 from 2 "5 rows of weights" : tensor<5x3xf32>
// LINALG: runtime.call effect "collective"(%arg0) with {purpose = "weights"
func.func @main(%a: tensor<3xf32>) -> tensor<3xf32> {
  %0 = ndarray.collective send_receive %a among 4 to 1 "halo" : tensor<3xf32> -> tensor<3xf32>
  %1 = ndarray.collective send_receive %a among 4 to 1 "halo" : tensor<3xf32> -> tensor<3xf32>
  %r = ndarray.collective broadcast %a among 4 from 2 "weights" : tensor<3xf32> -> tensor<3xf32>
  return %r : tensor<3xf32>
}
