// The arithmetic that each elementwise op does on one element.
// RUN: tnp-opt %s -tnp-decompose-ops -tnp-ndarray-to-linalg | FileCheck %s

// An elementwise op is a generic that writes a new tensor.
// CHECK-LABEL: func.func @add(
// CHECK: [[NEW:%.+]] = tensor.empty() : tensor<4xf32>
// CHECK-NEXT: [[R:%.+]] = linalg.generic
// CHECK-SAME: ins(%arg0, %arg1 : {{.*}}) outs([[NEW]] :
// CHECK-NEXT: ^bb0([[X:%[a-z0-9_]+]]: f32, [[Y:%[a-z0-9_]+]]: f32,
// CHECK-NEXT: [[SUM:%.+]] = arith.addf [[X]], [[Y]] : f32
// CHECK-NEXT: linalg.yield [[SUM]]
// CHECK: return [[R]]
func.func @add(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = ndarray.add %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Most ops on floats are one instruction, with no fast-math flags.
// CHECK-LABEL: func.func @floats(
// CHECK: arith.subf {{[%a-z0-9_, ]+}} : f32
// CHECK: arith.mulf {{[%a-z0-9_, ]+}} : f32
// CHECK: arith.divf {{[%a-z0-9_, ]+}} : f32
// CHECK: arith.negf {{[%a-z0-9_, ]+}} : f32
// CHECK: math.absf {{[%a-z0-9_, ]+}} : f32
// CHECK: math.exp {{[%a-z0-9_, ]+}} : f32
// CHECK: math.log {{[%a-z0-9_, ]+}} : f32
// CHECK: math.tanh {{[%a-z0-9_, ]+}} : f32
// CHECK: math.sqrt {{[%a-z0-9_, ]+}} : f32
func.func @floats(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ndarray.subtract %x, %x : tensor<4xf32>
  %1 = ndarray.multiply %0, %x : tensor<4xf32>
  %2 = ndarray.divide %1, %x : tensor<4xf32>
  %3 = ndarray.negative %2 : tensor<4xf32>
  %4 = ndarray.abs %3 : tensor<4xf32>
  %5 = ndarray.exp %4 : tensor<4xf32>
  %6 = ndarray.log %5 : tensor<4xf32>
  %7 = ndarray.tanh %6 : tensor<4xf32>
  %8 = ndarray.sqrt %7 : tensor<4xf32>
  return %8 : tensor<4xf32>
}

// Integers wrap, so there are no overflow flags.
// CHECK-LABEL: func.func @integers(
// CHECK: arith.addi {{[%a-z0-9_, ]+}} : i32
// CHECK: arith.subi {{[%a-z0-9_, ]+}} : i32
// CHECK: arith.muli {{[%a-z0-9_, ]+}} : i32
// CHECK: arith.subi {{[%a-z0-9_, ]+}} : i32
// CHECK: arith.maxsi {{[%a-z0-9_, ]+}} : i32
func.func @integers(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = ndarray.add %x, %x : tensor<4xi32>
  %1 = ndarray.subtract %0, %x : tensor<4xi32>
  %2 = ndarray.multiply %1, %x : tensor<4xi32>
  %3 = ndarray.negative %2 : tensor<4xi32>
  %4 = ndarray.abs %3 : tensor<4xi32>
  return %4 : tensor<4xi32>
}

// uint8 is stored signless, and each op remembers that it is unsigned.
// CHECK-LABEL: func.func @unsigned(
// CHECK-SAME: tensor<4xi8>) -> tensor<4xi8>
// CHECK: arith.divui
// CHECK: linalg.generic
// CHECK: arith.remui
// CHECK: arith.cmpi ugt
// CHECK: ^bb0([[X:%[a-z0-9_]+]]: i8,
// CHECK-NEXT: linalg.yield [[X]]
func.func @unsigned(%x: tensor<4xui8>) -> tensor<4xui8> {
  %a = ndarray.floor_divide %x, %x : tensor<4xui8>
  %b = ndarray.remainder %a, %x : tensor<4xui8>
  %c = ndarray.maximum %b, %x : tensor<4xui8>
  %r = ndarray.abs %c : tensor<4xui8>
  return %r : tensor<4xui8>
}

// An integer is never divided by 0 or -1, which could trap.
// CHECK-LABEL: func.func @floor_divide(
// CHECK: ^bb0([[X:%[a-z0-9_]+]]: i32, [[Y:%[a-z0-9_]+]]: i32,
// CHECK-DAG: [[ZERO:%.+]] = arith.constant 0 :
// CHECK-DAG: [[ONE:%.+]] = arith.constant 1 :
// CHECK-DAG: [[MINUS:%.+]] = arith.constant -1 :
// CHECK-DAG: [[IS_ZERO:%.+]] = arith.cmpi eq, [[Y]], [[ZERO]]
// CHECK-DAG: [[IS_MINUS:%.+]] = arith.cmpi eq, [[Y]], [[MINUS]]
// CHECK: [[TRAPS:%.+]] = arith.ori [[IS_ZERO]], [[IS_MINUS]]
// CHECK: [[SAFE:%.+]] = arith.select [[TRAPS]], [[ONE]], [[Y]]
// CHECK-DAG: arith.remsi [[X]], [[SAFE]]
// CHECK-DAG: arith.divsi [[X]], [[SAFE]]
func.func @floor_divide(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %r = ndarray.floor_divide %x, %y : tensor<4xi32>
  return %r : tensor<4xi32>
}

// A float's remainder has the sign of the divisor, even when it is zero.
// CHECK-LABEL: func.func @remainder(
// CHECK: ^bb0([[X:%[a-z0-9_]+]]: f32, [[Y:%[a-z0-9_]+]]: f32,
// CHECK: arith.remf [[X]], [[Y]]
// CHECK: [[ZERO:%.+]] = math.copysign %{{.+}}, [[Y]] :
// CHECK: [[R:%.+]] = arith.select %{{.+}}, [[ZERO]],
// CHECK: linalg.yield [[R]]
func.func @remainder(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = ndarray.remainder %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// maximum passes on a NaN from either side.
// CHECK-LABEL: func.func @maximum(
// CHECK: ^bb0([[X:%[a-z0-9_]+]]: f32, [[Y:%[a-z0-9_]+]]: f32,
// CHECK: [[BEATS:%.+]] = arith.cmpf ogt, [[X]], [[Y]]
// CHECK: [[WINNER:%.+]] = arith.select [[BEATS]], [[X]], [[Y]]
// CHECK: [[NAN:%.+]] = arith.cmpf uno, [[X]], [[X]]
// CHECK: arith.select [[NAN]], [[X]], [[WINNER]]
func.func @maximum(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = ndarray.maximum %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// So does minimum.
// CHECK-LABEL: func.func @minimum(
// CHECK: ^bb0([[X:%[a-z0-9_]+]]: f32, [[Y:%[a-z0-9_]+]]: f32,
// CHECK: [[BEATS:%.+]] = arith.cmpf olt, [[X]], [[Y]]
// CHECK: [[WINNER:%.+]] = arith.select [[BEATS]], [[X]], [[Y]]
// CHECK: [[NAN:%.+]] = arith.cmpf uno, [[X]], [[X]]
// CHECK: arith.select [[NAN]], [[X]], [[WINNER]]
func.func @minimum(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = ndarray.minimum %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Only `ne` holds for a NaN.
// CHECK-LABEL: func.func @compare_floats(
// CHECK: arith.cmpf oeq,
// CHECK: arith.cmpf une,
// CHECK: arith.cmpf olt,
// CHECK: arith.cmpf ole,
// CHECK: arith.cmpf ogt,
// CHECK: arith.cmpf oge,
func.func @compare_floats(%x: tensor<4xf32>) -> tensor<4xi1> {
  %eq = ndarray.compare eq %x, %x : tensor<4xf32>
  %ne = ndarray.compare ne %x, %x : tensor<4xf32>
  %lt = ndarray.compare lt %x, %x : tensor<4xf32>
  %le = ndarray.compare le %x, %x : tensor<4xf32>
  %gt = ndarray.compare gt %x, %x : tensor<4xf32>
  %ge = ndarray.compare ge %x, %x : tensor<4xf32>
  return %ge : tensor<4xi1>
}

// Signed integers compare as signed.
// CHECK-LABEL: func.func @compare_signed(
// CHECK: arith.cmpi slt,
// CHECK: arith.cmpi sle,
// CHECK: arith.cmpi sgt,
// CHECK: arith.cmpi sge,
func.func @compare_signed(%x: tensor<4xi32>) -> tensor<4xi1> {
  %lt = ndarray.compare lt %x, %x : tensor<4xi32>
  %le = ndarray.compare le %x, %x : tensor<4xi32>
  %gt = ndarray.compare gt %x, %x : tensor<4xi32>
  %ge = ndarray.compare ge %x, %x : tensor<4xi32>
  return %ge : tensor<4xi1>
}

// uint8 compares as unsigned.
// CHECK-LABEL: func.func @compare_unsigned(
// CHECK: arith.cmpi ult,
// CHECK: arith.cmpi ule,
// CHECK: arith.cmpi ugt,
// CHECK: arith.cmpi uge,
func.func @compare_unsigned(%x: tensor<4xui8>) -> tensor<4xi1> {
  %lt = ndarray.compare lt %x, %x : tensor<4xui8>
  %le = ndarray.compare le %x, %x : tensor<4xui8>
  %gt = ndarray.compare gt %x, %x : tensor<4xui8>
  %ge = ndarray.compare ge %x, %x : tensor<4xui8>
  return %ge : tensor<4xi1>
}

// A bool is stored as a byte.
// CHECK-LABEL: func.func @select(
// CHECK: arith.extui %{{.+}} : i1 to i8
// CHECK: ^bb0([[BYTE:%[a-z0-9_]+]]: i8, [[X:%[a-z0-9_]+]]: f32, [[Y:%[a-z0-9_]+]]: f32,
// CHECK: [[C:%.+]] = arith.cmpi ne, [[BYTE]],
// CHECK: arith.select [[C]], [[X]], [[Y]]
func.func @select(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %c = ndarray.compare lt %x, %y : tensor<4xf32>
  %r = ndarray.select %c, %x, %y : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Each pair of dtypes has its cast.
// CHECK-LABEL: func.func @convert(
// CHECK: arith.extui %{{.+}} : i8 to i32
// CHECK: arith.extsi
// CHECK: arith.sitofp
// CHECK: arith.extf
// CHECK: arith.truncf
// CHECK: arith.cmpf une
// CHECK: arith.uitofp
func.func @convert(%x: tensor<4xui8>) -> tensor<4xf32> {
  %0 = ndarray.convert %x : tensor<4xui8> -> tensor<4xi32>
  %1 = ndarray.convert %0 : tensor<4xi32> -> tensor<4xi64>
  %2 = ndarray.convert %1 : tensor<4xi64> -> tensor<4xf32>
  %3 = ndarray.convert %2 : tensor<4xf32> -> tensor<4xf64>
  %4 = ndarray.convert %3 : tensor<4xf64> -> tensor<4xf32>
  %5 = ndarray.convert %4 : tensor<4xf32> -> tensor<4xi1>
  %6 = ndarray.convert %5 : tensor<4xi1> -> tensor<4xf32>
  return %6 : tensor<4xf32>
}

// A float saturates as it becomes an integer, and NaN gives 0.
// CHECK-LABEL: func.func @saturate(
// CHECK: arith.fptosi
// CHECK-DAG: arith.cmpf uno
// CHECK-DAG: arith.cmpf ole
// CHECK-DAG: arith.constant -2147483648 : i32
// CHECK-DAG: arith.cmpf oge
// CHECK-DAG: arith.constant 2147483647 : i32
func.func @saturate(%x: tensor<4xf32>) -> tensor<4xi32> {
  %r = ndarray.convert %x : tensor<4xf32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// Threefry works on 32-bit halves, with its parity constant.
// CHECK-LABEL: func.func @random_bits(
// CHECK: arith.trunci %{{.+}} : i64 to i32
// CHECK: arith.constant 466688986 : i32
// CHECK: arith.extui %{{.+}} : i32 to i64
func.func @random_bits(%key: tensor<4xi64>, %counter: tensor<4xi64>) -> tensor<4xi64> {
  %r = ndarray.random_bits %key, %counter : tensor<4xi64>
  return %r : tensor<4xi64>
}
