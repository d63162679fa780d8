// The constraints of kernel.sweep, kernel.partials and kernel.time_sweep.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// A tile is a run of whole rows.
func.func @f(%x: tensor<64xf32>) {
  // expected-error @below {{needs a positive tile size for each extent of its rows, all but the last 1}}
  %r = kernel.sweep rows [8, 8] tile [2, 2] ins(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// Rows lie one after another.
func.func @f(%x: memref<64xf32, strided<[2]>>, %y: memref<64xf32>) {
  // expected-error @below {{must have row-major buffers}}
  kernel.sweep rows [64] tile [8] ins(%x : memref<64xf32, strided<[2]>>) outs(%y : memref<64xf32>) {
  ^bb0(%in: tensor<64xf32>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// The body holds stages.
func.func @f(%x: tensor<64xf32>) {
  %r = kernel.sweep rows [64] tile [8] ins(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    // expected-error @below {{cannot be a stage}}
    %s = arith.negf %in : tensor<64xf32>
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// What it stores, they have computed.
func.func @f(%x: tensor<64xf32>) {
  // expected-error @below {{must yield results of its stages, each once}}
  %r = kernel.sweep rows [64] tile [8] ins(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// There is a partial result for each tile.
func.func @f(%x: tensor<64xf32>) {
  %r = kernel.sweep rows [64] tile [8] ins(%x : tensor<64xf32>) -> tensor<4x64xf32> {
  ^bb0(%in: tensor<64xf32>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    // expected-error @below {{must give its input once for each of 8 tiles}}
    %p = kernel.partials %s : tensor<64xf32> -> tensor<4x64xf32>
    kernel.yield %p : tensor<4x64xf32>
  }
  return
}

// -----

// It comes from a stage.
func.func @f(%x: tensor<64xf32>) {
  %r = kernel.sweep rows [64] tile [8] ins(%x : tensor<64xf32>) -> tensor<8x64xf32> {
  ^bb0(%in: tensor<64xf32>):
    // expected-error @below {{must take the result of a stage}}
    %p = kernel.partials %in : tensor<64xf32> -> tensor<8x64xf32>
    kernel.yield %p : tensor<8x64xf32>
  }
  return
}

// -----

// No other stage can read it.
func.func @f(%x: tensor<64xf32>) {
  %r = kernel.sweep rows [64] tile [8] ins(%x : tensor<64xf32>) -> tensor<8x64xf32> {
  ^bb0(%in: tensor<64xf32>):
    // expected-error @below {{must have all of its results yielded as partials, or none}}
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    %t = kernel.dispatch ins(%s : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    %p = kernel.partials %s : tensor<64xf32> -> tensor<8x64xf32>
    kernel.yield %p : tensor<8x64xf32>
  }
  return
}

// -----

// A time sweep tiles something.
func.func @f(%x: tensor<64xf32>) {
  // expected-error @below {{needs a stage after its prologue}}
  %r = kernel.time_sweep iterations 8 steps 2 tile 8 halo 1 prologue 1
      carries(%x : tensor<64xf32>) scratch(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>, %i: tensor<i64>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// Each tiled result has a buffer.
func.func @f(%x: tensor<64xf32>) {
  // expected-error @below {{needs scratch for each result of the stages after its prologue}}
  %r = kernel.time_sweep iterations 8 steps 2 tile 8 halo 1 prologue 0
      carries(%x : tensor<64xf32>) scratch(%x, %x : tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>, %i: tensor<i64>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// The prologue gives no carry.
func.func @f(%x: tensor<64xf32>) {
  // expected-error @below {{must yield the next value of each carry}}
  %r = kernel.time_sweep iterations 8 steps 2 tile 8 halo 1 prologue 1
      carries(%x : tensor<64xf32>) scratch(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>, %i: tensor<i64>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    %t = kernel.dispatch ins(%s : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// The rows that a tile can compute shrink with each step.
func.func @f(%x: tensor<64xf32>) {
  // expected-error @below {{has room for the halos of all steps}}
  %r = kernel.time_sweep iterations 8 steps 8 tile 8 halo 1 prologue 0
      carries(%x : tensor<64xf32>) scratch(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>, %i: tensor<i64>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// The stages have about the same rows.
func.func @f(%x: tensor<64xf32>, %y: tensor<8xf32>) {
  // expected-error @below {{needs stages that all reach into its last tile}}
  %r:2 = kernel.time_sweep iterations 8 steps 2 tile 8 halo 0 prologue 0
      carries(%x, %y : tensor<64xf32>, tensor<8xf32>)
      scratch(%x, %y : tensor<64xf32>, tensor<8xf32>) -> tensor<64xf32>, tensor<8xf32> {
  ^bb0(%long: tensor<64xf32>, %short: tensor<8xf32>, %i: tensor<i64>):
    %s = kernel.dispatch ins(%long : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    %t = kernel.dispatch ins(%short : tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>):
      kernel.yield %a : tensor<8xf32>
    }
    kernel.yield %s, %t : tensor<64xf32>, tensor<8xf32>
  }
  return
}

// -----

// A stage can overwrite only what its sweep may.
func.func @f(%x: tensor<64xf32>) {
  %r = kernel.sweep rows [64] tile [8] ins(%x : tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    // expected-error @below {{must tie only what its sweep ties}}
    %s = kernel.dispatch outs(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// A time sweep leaves its results in other buffers than its carries, so it must run.
#n0 = #ndarray.symbol<open 0 estimate 8>
func.func @f(%x: tensor<64xf32>, %n: i64) {
  // expected-error @below {{needs at least one iteration, whatever the values of its symbols}}
  %r = kernel.time_sweep iterations #n0 steps 2 tile 8 halo 1 prologue 0
      carries(%x : tensor<64xf32>) scratch(%x : tensor<64xf32>) symbols(%n) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>, %i: tensor<i64>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// A tile of run-time size is never empty either.
#n0 = #ndarray.symbol<open 0 estimate 8>
func.func @f(%x: tensor<64xf32>, %n: i64) {
  // expected-error @below {{needs a positive tile size}}
  %r = kernel.sweep rows [64] tile [#n0] ins(%x : tensor<64xf32>) symbols(%n) -> tensor<64xf32> {
  ^bb0(%in: tensor<64xf32>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// Its rows are compared as expressions, so each extent needs one.
func.func @f(%x: tensor<?xf32>) {
  %r = kernel.sweep rows [64] tile [8] ins(%x : tensor<?xf32>) -> tensor<?xf32> {
  ^bb0(%in: tensor<?xf32>):
    // expected-error @below {{must have tensors whose extents are numbers or expressions}}
    %s = kernel.dispatch ins(%in : tensor<?xf32>) -> tensor<?xf32> {
    ^bb0(%a: tensor<?xf32>):
      kernel.yield %a : tensor<?xf32>
    }
    kernel.yield %s : tensor<?xf32>
  }
  return
}
