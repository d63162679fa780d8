// Where values go whose sizes are known only at run time.
// RUN: tnp-opt %s -split-input-file -tnp-plan-memory | FileCheck %s -check-prefixes=CHECK,CALL
// RUN: tnp-opt %s -split-input-file -tnp-plan-memory=standalone | FileCheck %s -check-prefixes=CHECK,ALONE

// A value of open size gets a part of the arena, and a later value of that size takes it over.
// CHECK-LABEL: func.func @open(
// CHECK-SAME: %arg3: memref<?xi8> {tnp.arena_part = [#ndarray.extents<#n0, 4>]},
// CHECK-SAME: %arg4: memref<?xi8> {tnp.arena_part = [#ndarray.extents<#n0, 4>]},
// CHECK-SAME: %arg5: memref<0xi8> {tnp.arena})
// CHECK: memref.view %arg3
// CHECK: memref.view %arg4
// CHECK: [[C:%.+]] = memref.view %arg3
// CHECK: kernel.dispatch ins([[C]] : {{.*}}) outs(%arg2 :
#n0 = #ndarray.symbol<open 0 estimate 1000>
!t = tensor<?xf32, #ndarray.extents<#n0>>
func.func @open(%x: !t, %n: i64 {tnp.symbol = #n0}) -> !t {
  %a = kernel.dispatch ins(%x : !t) symbols(%n) -> !t {
  ^bb0(%in: !t):
    kernel.yield %in : !t
  }
  %b = kernel.dispatch ins(%a : !t) symbols(%n) -> !t {
  ^bb0(%in: !t):
    kernel.yield %in : !t
  }
  %c = kernel.dispatch ins(%b : !t) symbols(%n) -> !t {
  ^bb0(%in: !t):
    kernel.yield %in : !t
  }
  %r = kernel.dispatch ins(%c : !t) symbols(%n) -> !t {
  ^bb0(%in: !t):
    kernel.yield %in : !t
  }
  return %r : !t
}

// -----

// A computed size with a small bound has a static offset. The result's buffer comes from the
// runtime, or else from the caller, who then gets the extent too.
// CHECK-LABEL: func.func @bounded(
// CALL-SAME: %arg2: memref<256xi8> {tnp.arena})
// ALONE-SAME: %arg2: memref<64xf32>, %arg3: memref<1xi64>, %arg4: memref<256xi8> {tnp.arena})
// CHECK: memref.view
// CALL: [[RESULT:%.+]] = runtime.allocate_result 0
// ALONE: [[RESULT:%.+]] = memref.reinterpret_cast %arg2
// CHECK: kernel.dispatch ins({{.*}}) outs([[RESULT]] :
// ALONE: memref.store %{{.+}}, %arg3[
// CHECK-NOT: memref.copy
#s1 = #ndarray.symbol<computed 1 from 0 to 64>
!head = tensor<?xf32, #ndarray.extents<#s1>>
func.func @bounded(%x: tensor<64xf32>, %k: tensor<i64>) -> !head {
  %count = tensor.extract %k[] : tensor<i64>
  %s = kernel.bind %count as #s1
  %a = kernel.dispatch ins(%x : tensor<64xf32>) symbols(%s) -> !head {
  ^bb0(%in: tensor<64xf32>):
    %size = kernel.extent <#s1> : index
    %head = tensor.extract_slice %in[0] [%size] [1] : tensor<64xf32> to !head
    kernel.yield %head : !head
  }
  %r = kernel.dispatch ins(%a : !head) symbols(%s) -> !head {
  ^bb0(%in: !head):
    kernel.yield %in : !head
  }
  return %r : !head
}

// -----

// Without a small bound it takes what each iteration needs from a slot, which keeps its memory for
// the next. A standalone function reserves the bound instead.
// CHECK-LABEL: func.func @in_loop(
// ALONE-SAME: {tnp.arena_part = [#ndarray.extents<#n0, 4>]}
// CHECK: scf.for
// CALL: runtime.allocate slot 0
// CALL: runtime.allocate slot 1
// CALL: runtime.allocate slot 0
// ALONE-NOT: runtime.allocate
#n0 = #ndarray.symbol<open 0 estimate 1000>
#s1 = #ndarray.symbol<computed 1 from 0 to #n0>
!t = tensor<?xf32, #ndarray.extents<#n0>>
!head = tensor<?xf32, #ndarray.extents<#s1>>
func.func @in_loop(%x: !t, %n: i64 {tnp.symbol = #n0}) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %i = %c0 to %n step %c1 : i64 {
    %s = kernel.bind %i as #s1
    %a = kernel.dispatch ins(%x : !t) symbols(%n, %s) -> !head {
    ^bb0(%in: !t):
      %size = kernel.extent <#s1> : index
      %head = tensor.extract_slice %in[0] [%size] [1] : !t to !head
      kernel.yield %head : !head
    }
    %b = kernel.dispatch ins(%a : !head) symbols(%s) -> !head {
    ^bb0(%in: !head):
      kernel.yield %in : !head
    }
    %c = kernel.dispatch ins(%b : !head) symbols(%s) -> !head {
    ^bb0(%in: !head):
      kernel.yield %in : !head
    }
  }
  return
}
