// RUN: tnp-opt %s --split-input-file --verify-diagnostics

func.func @no_ranks(%a: tensor<3xf32>) {
  // expected-error @below {{needs at least one rank}}
  %r = ndarray.collective all_reduce %a among 0 "" : tensor<3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @no_root(%a: tensor<3xf32>) {
  // expected-error @below {{cannot have the source -1}}
  %r = ndarray.collective broadcast %a among 2 "" : tensor<3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @no_such_peer(%a: tensor<3xf32>) {
  // expected-error @below {{cannot have the destination 2}}
  %r = ndarray.collective send_receive %a among 2 to 2 "" : tensor<3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @sum_of_bools(%a: tensor<3xi1>) {
  // expected-error @below {{needs numbers}}
  %r = ndarray.collective all_reduce %a among 2 "" : tensor<3xi1> -> tensor<3xi1>
  return
}

// -----

func.func @rows(%a: tensor<3xf32>) {
  // expected-error @below {{needs a row for each rank}}
  %r = ndarray.collective all_to_all %a among 2 "" : tensor<3xf32> -> tensor<3xf32>
  return
}
