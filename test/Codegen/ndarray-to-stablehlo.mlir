// RUN: tnp-opt %s --tnp-ndarray-to-stablehlo --split-input-file --verify-diagnostics | tnp-opt --split-input-file | FileCheck %s

// CHECK-LABEL: @backwards
// CHECK-NEXT: %[[S:.*]] = "stablehlo.slice"(%arg0) {limit_indices = array<i64: 6>, start_indices = array<i64: 1>, strides = array<i64: 2>}
// CHECK-NEXT: "stablehlo.reverse"(%[[S]])
func.func @backwards(%a: tensor<6xf32>) -> tensor<3xf32> {
  %r = ndarray.slice %a starts [5] steps [-2] : tensor<6xf32> -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----

// CHECK-LABEL: @counted
// CHECK: "stablehlo.while"
// CHECK: dense<10> : tensor<i64>
// CHECK-NEXT: #stablehlo<comparison_direction LT>
// CHECK: "stablehlo.exponential"
// CHECK: "stablehlo.add"
func.func @counted(%x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.for 10 (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%carry: tensor<f32>, %index: tensor<i64>):
    %next = ndarray.exp %carry : tensor<f32>
    ndarray.yield %next : tensor<f32>
  }
  return %r : tensor<f32>
}

// -----

// CHECK-LABEL: @check_is_dropped
// CHECK-NEXT: return
func.func @check_is_dropped(%i: tensor<i64>) {
  %twice = ndarray.add %i, %i : tensor<i64>
  ndarray.check %twice from 0 to 2 index_error "{}" : tensor<i64>
  return
}

// -----

// CHECK-LABEL: @failed_check_gives_nan
// CHECK: %[[LOOP:.*]]:3 = "stablehlo.while"
// CHECK: dense<0x7FC00000>
// CHECK: %[[RESULT:.*]] = "stablehlo.select"({{.*}}, %[[LOOP]]#0)
// CHECK-NEXT: return %[[RESULT]]
func.func @failed_check_gives_nan(%x: tensor<f32>) -> tensor<f32> {
  %r = ndarray.for 10 (%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%carry: tensor<f32>, %index: tensor<i64>):
    ndarray.check %index from 0 to 2 index_error "{}" : tensor<i64>
    ndarray.yield %carry : tensor<f32>
  }
  return %r : tensor<f32>
}

// -----

// CHECK-LABEL: @failed_check_gives_the_lowest_integer
// CHECK: %[[LOWEST:.*]] = "stablehlo.constant"() {{.*}}dense<-9223372036854775808>
// CHECK: "stablehlo.select"({{.*}}, %[[LOWEST]], %arg0)
func.func @failed_check_gives_the_lowest_integer(%i: tensor<i64>) -> tensor<i64> {
  ndarray.check %i from 0 to 2 index_error "{}" : tensor<i64>
  return %i : tensor<i64>
}

// -----

func.func @factorization(%a: tensor<3x3xf32>) -> tensor<3xf32> {
  // expected-error @below {{StableHLO cannot express ndarray.call lapack.eigvalsh}}
  %r, %failed = ndarray.call "lapack.eigvalsh"(%a) : (tensor<3x3xf32>) -> (tensor<3xf32>, tensor<i1>)
  return %r : tensor<3xf32>
}

// -----

// A definition's loop runs until every element is done.
// CHECK-LABEL: @gcd
// CHECK: stablehlo.while
// CHECK: stablehlo.popcnt
// CHECK: stablehlo.reduce
func.func @gcd(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %r = ndarray.gcd %x, %y : tensor<4xi32>
  return %r : tensor<4xi32>
}
