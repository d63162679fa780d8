// The kernels and schedules that tnp-emit-cpu-kernels refuses.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics -tnp-emit-cpu-kernels

// A kernel is on buffers.
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{must be on buffers}}
  %r = kernel.dispatch ins(%x : tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%in: tensor<4xf32>):
    kernel.yield %in : tensor<4xf32>
  }
  return
}

// -----

// The emitters choose nothing themselves.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{needs a schedule of the kind #kernel.cpu}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>) {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// The schedule is for these loops.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{needs a schedule for 1 loops over its results and 0 reductions}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
      schedule #kernel.cpu<vector_bytes = 32, results = <order = [1, 0]>> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// A tile is whole vectors.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{needs a tile whose size 0 is a multiple of 8}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
      schedule #kernel.cpu<vector_bytes = 32, results = <order = [0], vector = 0, lanes = 8, tile = [12]>> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// Only a scatter has a target.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{has no scatter whose target can be split}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
      schedule #kernel.cpu<vector_bytes = 32, results = <order = [0]>, splits_target = true> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// A static kernel has no short rows.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{has no rows of run-time length}}
  kernel.dispatch ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
      schedule #kernel.cpu<vector_bytes = 32, results = <order = [0]>, short_length = 31, short_rows = <vector_bytes = 32, results = <order = [0]>>> {
  ^bb0(%in: tensor<64xf32>):
    kernel.yield %in : tensor<64xf32>
  }
  return
}

// -----

// A stage reads only its own rows of another's result.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @below {{must have stages that keep to its rows}}
  kernel.sweep rows [64] tile [8] ins(%x : memref<64xf32>) outs(%y : memref<64xf32>) {
  ^bb0(%in: tensor<64xf32>):
    %t = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      kernel.yield %a : tensor<64xf32>
    }
    %s = kernel.dispatch ins(%t : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      %e = tensor.empty() : tensor<64xf32>
      %back = linalg.generic {indexing_maps = [affine_map<(i) -> (63 - i)>, affine_map<(i) -> (i)>],
          iterator_types = ["parallel"]} ins(%a : tensor<64xf32>) outs(%e : tensor<64xf32>) {
      ^bb0(%v: f32, %out: f32):
        linalg.yield %v : f32
      } -> tensor<64xf32>
      kernel.yield %back : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}

// -----

// Or those within the halo.
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>, %z: memref<64xf32>) {
  // expected-error @below {{needs a halo of 63 rows}}
  kernel.time_sweep iterations 8 steps 2 tile 8 halo 1 prologue 0
      carries(%x : memref<64xf32>) scratch(%y : memref<64xf32>) outs(%z : memref<64xf32>) {
  ^bb0(%in: tensor<64xf32>, %i: tensor<i64>):
    %s = kernel.dispatch ins(%in : tensor<64xf32>) -> tensor<64xf32> {
    ^bb0(%a: tensor<64xf32>):
      %e = tensor.empty() : tensor<64xf32>
      %back = linalg.generic {indexing_maps = [affine_map<(i) -> (63 - i)>, affine_map<(i) -> (i)>],
          iterator_types = ["parallel"]} ins(%a : tensor<64xf32>) outs(%e : tensor<64xf32>) {
      ^bb0(%v: f32, %out: f32):
        linalg.yield %v : f32
      } -> tensor<64xf32>
      kernel.yield %back : tensor<64xf32>
    }
    kernel.yield %s : tensor<64xf32>
  }
  return
}
