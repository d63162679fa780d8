// The derivative of each op of one operand, whose tangent is %arg1.
// RUN: tnp-opt %s -ndarray-jvp='arguments=0 results=0' | FileCheck %s

// -dx
// CHECK-LABEL: @negative(
func.func @negative(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.negative %arg0
  // CHECK-NEXT: [[D:%.+]] = ndarray.negative %arg1
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.negative %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx sign(x), which is 0 at 0.
// CHECK-LABEL: @abs(
func.func @abs(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.abs %arg0
  // CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: [[ABOVE:%.+]] = ndarray.compare lt [[ZERO]], %arg0
  // CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: [[BELOW:%.+]] = ndarray.compare lt %arg0, [[ZERO]]
  // CHECK-NEXT: [[ZERO:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: [[MINUS:%.+]] = ndarray.constant -1.0
  // CHECK-NEXT: [[REST:%.+]] = ndarray.select [[BELOW]], [[MINUS]], [[ZERO]]
  // CHECK-NEXT: [[PLUS:%.+]] = ndarray.constant 1.0
  // CHECK: [[SIGN:%.+]] = ndarray.select [[ABOVE]], [[PLUS]], [[REST]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.multiply %arg1, [[SIGN]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.abs %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx r, without a second exp.
// CHECK-LABEL: @exp(
func.func @exp(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.exp %arg0
  // CHECK-NEXT: [[D:%.+]] = ndarray.multiply %arg1, [[R]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.exp %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx / x
// CHECK-LABEL: @log(
func.func @log(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.log %arg0
  // CHECK-NEXT: [[D:%.+]] = ndarray.divide %arg1, %arg0
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.log %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx s, for s = 1 - r^2. That comes from an exponential, since r rounds to 1 in the tails, and has
// the rule ds = -2 r s dx.
// CHECK-LABEL: @tanh(
func.func @tanh(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.tanh %arg0
  // CHECK-NEXT: [[SLOPE:%.+]] = ndarray.custom(%arg0, [[R]])
  // CHECK: ndarray.exp
  // CHECK: [[AGAIN:%.+]] = ndarray.recur
  // CHECK-NEXT: ndarray.multiply %{{.+}}, [[AGAIN]]
  // CHECK: [[D:%.+]] = ndarray.multiply %arg1, [[SLOPE]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.tanh %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// dx / 2r
// CHECK-LABEL: @sqrt(
func.func @sqrt(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.sqrt %arg0
  // CHECK-NEXT: [[TWICE:%.+]] = ndarray.add [[R]], [[R]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.divide %arg1, [[TWICE]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.sqrt %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// Linear ops are their own derivatives.
// CHECK-LABEL: @linear(
func.func @linear(%x: tensor<2x3xf32>) -> tensor<2xf64> {
  // CHECK: [[D0:%.+]] = ndarray.convert %arg1 :
  // CHECK: [[D1:%.+]] = ndarray.transpose [[D0]] permutation [1, 0] :
  // CHECK: [[D2:%.+]] = ndarray.reshape [[D1]] :
  // CHECK: [[D3:%.+]] = ndarray.slice [[D2]] starts [5] steps [-2] :
  // CHECK: [[D4:%.+]] = ndarray.pad [[D3]] starts [1] steps [2] :
  // CHECK: [[D5:%.+]] = ndarray.broadcast [[D4]] axes [1] :
  // CHECK: [[D6:%.+]] = ndarray.reduce sum [[D5]] axes [1] :
  // CHECK-NEXT: return %{{.+}}, [[D6]] :
  %0 = ndarray.convert %x : tensor<2x3xf32> -> tensor<2x3xf64>
  %1 = ndarray.transpose %0 permutation [1, 0] : tensor<2x3xf64> -> tensor<3x2xf64>
  %2 = ndarray.reshape %1 : tensor<3x2xf64> -> tensor<6xf64>
  %3 = ndarray.slice %2 starts [5] steps [-2] : tensor<6xf64> -> tensor<3xf64>
  %4 = ndarray.pad %3 starts [1] steps [2] : tensor<3xf64> -> tensor<7xf64>
  %5 = ndarray.broadcast %4 axes [1] : tensor<7xf64> -> tensor<2x7xf64>
  %6 = ndarray.reduce sum %5 axes [1] : tensor<2x7xf64> -> tensor<2xf64>
  return %6 : tensor<2xf64>
}

// The tangents of the winners are averaged.
// CHECK-LABEL: @reduce_max(
func.func @reduce_max(%x: tensor<4xf32>) -> tensor<f32> {
  // CHECK-NEXT: [[R:%.+]] = ndarray.reduce max
  // CHECK: [[ALL:%.+]] = ndarray.broadcast [[R]]
  // CHECK: [[WINS:%.+]] = ndarray.compare eq %{{.+}}, [[ALL]]
  // CHECK: [[MASK:%.+]] = ndarray.convert [[WINS]]
  // CHECK-DAG: [[KEPT:%.+]] = ndarray.multiply %{{.+}}, [[MASK]]
  // CHECK-DAG: [[SUM:%.+]] = ndarray.reduce sum [[KEPT]]
  // CHECK-DAG: [[COUNT:%.+]] = ndarray.reduce sum [[MASK]]
  // CHECK: [[MEAN:%.+]] = ndarray.divide [[SUM]], [[COUNT]]
  // CHECK-NEXT: [[D:%.+]] = ndarray.convert [[MEAN]]
  // CHECK-NEXT: return [[R]], [[D]] :
  %r = ndarray.reduce max %x axes [0] : tensor<4xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// A product whose factors stay in range divides out those that are not zero. Any other scales them.
// CHECK-LABEL: @reduce_prod(
func.func @reduce_prod(%x: tensor<3xf32>) -> tensor<f32> {
  // CHECK: [[NONZERO:%.+]] = ndarray.select
  // CHECK: ndarray.cond
  // CHECK: ndarray.divide %{{.+}}, [[NONZERO]]
  // CHECK: } else {
  // CHECK-NOT: ndarray.divide
  // CHECK: ndarray.cumulative prod
  // CHECK-NOT: ndarray.divide
  // CHECK: return
  %r = ndarray.reduce prod %x axes [0] : tensor<3xf32> -> tensor<f32>
  return %r : tensor<f32>
}

// An empty product is constant.
// CHECK-LABEL: @empty_prod(
func.func @empty_prod(%x: tensor<0xf32>) -> tensor<f32> {
  // CHECK: [[D:%.+]] = ndarray.constant 0.0
  // CHECK-NEXT: return %0, [[D]] :
  %r = ndarray.reduce prod %x axes [0] : tensor<0xf32> -> tensor<f32>
  return %r : tensor<f32>
}
