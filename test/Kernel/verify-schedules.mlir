// What a schedule must satisfy, whatever its kernel.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// The order is a permutation.
// expected-error @below {{order must have each loop once}}
#s = #kernel.nest<order = [0, 0]>

// -----

// Lanes belong to a loop.
// expected-error @below {{lanes and unroll need a vector}}
#s = #kernel.nest<order = [0], lanes = 8>

// -----

// Vectors are whole registers, or halves of those.
// expected-error @below {{must be powers of two}}
#s = #kernel.nest<order = [0], vector = 0, lanes = 6>

// -----

// A tile has the rank of its nest.
// expected-error @below {{tile must have a positive size for each loop}}
#s = #kernel.nest<order = [0, 1], tile = [8]>

// -----

// A transposition has two sides.
// expected-error @below {{transposes needs two loops}}
#s = #kernel.nest<order = [0], transposes = true>

// -----

// A CPU has one of three sizes of register.
// expected-error @below {{vector_bytes must be 16, 32 or 64}}
#s = #kernel.cpu<vector_bytes = 24, results = <order = [0]>>

// -----

// Work is a count.
// expected-error @below {{task_work must not be negative}}
#s = #kernel.cpu<vector_bytes = 32, task_work = -1, results = <order = [0]>>

// -----

// Transposed tiles are read as vectors.
// expected-error @below {{transposes needs the last loop in the lanes}}
#s = #kernel.cpu<vector_bytes = 32, results = <order = [0, 1], transposes = true>>

// -----

// A reduction has no tile.
// expected-error @below {{reductions must be nests that vectorize their last loop at most}}
#s = #kernel.cpu<vector_bytes = 32, results = <order = [0]>, reductions = [#kernel.nest<order = [0], tile = [8]>]>

// -----

// A block is made of tiles.
// expected-error @below {{the block whole tiles wide}}
#s = #kernel.cpu_matmul<vector_bytes = 32, tile = [6, 16], block = [256, 24], unroll = 4, prefetch_above = 0>

// -----

// K is unrolled evenly.
// expected-error @below {{unroll must be a power of two}}
#s = #kernel.cpu_matmul<vector_bytes = 32, tile = [6, 16], block = [256, 32], unroll = 3, prefetch_above = 0>

// -----

// A GPU's threads take no tiles.
// expected-error @below {{results can only transpose, or vectorize their last loop}}
#s = #kernel.gpu<strategy = elementwise, results = <order = [0], tile = [8]>>

// -----

// Groups combine by butterflies.
// expected-error @below {{group must be two powers of two}}
#s = #kernel.gpu<strategy = row_reduction, results = <order = [0]>, group = [3, 1]>

// -----

// Each result has a block.
// expected-error @below {{chunks must be at least 1}}
#s = #kernel.gpu<strategy = row_reduction, results = <order = [0]>, chunks = 0>
