// The type rule of MPI's targets.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs at least one rank}}
  %r = ndarray.call effect "mpi.all_reduce"(%a) with {ranks = 0, purpose = ""}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{cannot have the source -1}}
  %r = ndarray.call effect "mpi.broadcast"(%a) with {ranks = 2, purpose = ""}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{cannot have the destination 2}}
  %r = ndarray.call effect "mpi.send_receive"(%a) with {ranks = 2, purpose = "", destination = 2}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<3xi1>) {
  // expected-error @below {{needs numbers of at least 32 bits, got bool}}
  %r = ndarray.call effect "mpi.all_reduce"(%a) with {ranks = 2, purpose = ""}
      : (tensor<3xi1>) -> tensor<3xi1>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs a row for each rank}}
  %r = ndarray.call effect "mpi.all_to_all"(%a) with {ranks = 2, purpose = ""}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}
