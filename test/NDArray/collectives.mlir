// RUN: tnp-opt %s --canonicalize --cse --ndarray-simplify-control | FileCheck %s --check-prefix=KEPT
// RUN: tnp-opt %s --ndarray-jvp="arguments=0 results=0" --ndarray-split --ndarray-transpose | FileCheck %s --check-prefix=BACK
// RUN: tnp-opt %s --ndarray-vectorize="arguments=0 size=5" | FileCheck %s --check-prefix=ROWS
// RUN: tnp-opt %s --tnp-cpu="until=linalg" | FileCheck %s --check-prefix=LINALG

// Neither is merged or dropped, though nothing uses them.
// KEPT-COUNT-2: ndarray.call effect "mpi.send_receive"(%arg0) with {destination = 1 : i64, purpose = "halo", ranks = 4 : i64}

// Their transposes run on zeros, since other ranks send theirs.
// BACK-LABEL: @main_linear
// BACK: "mpi.reduce"(%{{.*}}) with {destination = 2 : i64, purpose = "the way back of the derivative of weights"
// BACK-COUNT-2: "mpi.send_receive"(%{{.*}}) with {purpose = "the way back of the derivative of halo", ranks = 4 : i64, source = 1 : i64}

// ROWS: "mpi.broadcast"(%arg0) with {purpose = "5 rows of weights", ranks = 4 : i64, source = 2 : i64} : (tensor<5x3xf32>)
// LINALG: runtime.call effect "mpi.broadcast"(%arg0) with {purpose = "weights", ranks = 4 : i64, source = 2 : i64}
func.func @main(%a: tensor<3xf32>) -> tensor<3xf32> {
  %0 = ndarray.call effect "mpi.send_receive"(%a) with {ranks = 4, destination = 1, purpose = "halo"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %1 = ndarray.call effect "mpi.send_receive"(%a) with {ranks = 4, destination = 1, purpose = "halo"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %r = ndarray.call effect "mpi.broadcast"(%a) with {ranks = 4, source = 2, purpose = "weights"}
      : (tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
