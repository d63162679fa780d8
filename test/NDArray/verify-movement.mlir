// The constraints of the ops that move data.
// RUN: tnp-opt %s -split-input-file -verify-diagnostics

// copy keeps the type.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{all of {input, result} have same type}}
  %r = "ndarray.copy"(%a) : (tensor<3xf32>) -> tensor<3xf64>
  return
}

// -----

// broadcast places each axis.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs one axis for each axis of (3,)}}
  %r = ndarray.broadcast %a axes [] : tensor<3xf32> -> tensor<2x3xf32>
  return
}

// -----

// broadcast's axes are the result's.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{axis 2 is out of range for (2, 3)}}
  %r = ndarray.broadcast %a axes [2] : tensor<3xf32> -> tensor<2x3xf32>
  return
}

// -----

// broadcast's axes are distinct.
func.func @f(%a: tensor<3x3xf32>) {
  // expected-error @below {{axis 1 is repeated}}
  %r = ndarray.broadcast %a axes [1, 1] : tensor<3x3xf32> -> tensor<3x3xf32>
  return
}

// -----

// broadcast does not transpose.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{axes must ascend, got (1, 0)}}
  %r = ndarray.broadcast %a axes [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return
}

// -----

// broadcast stretches only extents of 1.
func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{cannot stretch (2,) to (4,)}}
  %r = ndarray.broadcast %a axes [0] : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

// broadcast keeps the dtype.
func.func @f(%a: tensor<1xf32>) {
  // expected-error @below {{must have the result type 'tensor<4xf32>'}}
  %r = ndarray.broadcast %a axes [0] : tensor<1xf32> -> tensor<4xf64>
  return
}

// -----

// reshape keeps the size.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{cannot turn shape (6,) into (2, 2)}}
  %r = ndarray.reshape %a : tensor<6xf32> -> tensor<2x2xf32>
  return
}

// -----

// reshape keeps the dtype.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{must have the result type 'tensor<2x3xf32>'}}
  %r = ndarray.reshape %a : tensor<6xf32> -> tensor<2x3xi32>
  return
}

// -----

// transpose names each axis.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{needs one axis for each axis of (2, 3)}}
  %r = ndarray.transpose %a permutation [0] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

// transpose counts no axis from the end.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{axis -1 is out of range for (2, 3)}}
  %r = ndarray.transpose %a permutation [-1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return
}

// -----

// transpose names no axis twice.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{axis 0 is repeated}}
  %r = ndarray.transpose %a permutation [0, 0] : tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

// transpose permutes the shape.
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{must have the result type 'tensor<3x2xf32>'}}
  %r = ndarray.transpose %a permutation [1, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

// slice keeps the rank.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{needs one extent for each axis of (6,)}}
  %r = ndarray.slice %a starts [0] steps [1] : tensor<6xf32> -> tensor<3x1xf32>
  return
}

// -----

// slice has a start for each axis.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{needs one start for each axis of (6,)}}
  %r = ndarray.slice %a starts [] steps [1] : tensor<6xf32> -> tensor<3xf32>
  return
}

// -----

// slice has a step for each axis.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{needs one step for each axis of (6,)}}
  %r = ndarray.slice %a starts [0] steps [1, 1] : tensor<6xf32> -> tensor<3xf32>
  return
}

// -----

// slice has no step of zero.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{a step cannot be zero}}
  %r = ndarray.slice %a starts [0] steps [0] : tensor<6xf32> -> tensor<3xf32>
  return
}

// -----

// slice starts inside.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{the window (3,) leaves axis 0 of (6,)}}
  %r = ndarray.slice %a starts [-1] steps [1] : tensor<6xf32> -> tensor<3xf32>
  return
}

// -----

// slice ends inside.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{the window (3,) leaves axis 0 of (6,)}}
  %r = ndarray.slice %a starts [2] steps [2] : tensor<6xf32> -> tensor<3xf32>
  return
}

// -----

// slice ends inside when it runs backwards.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{the window (3,) leaves axis 0 of (6,)}}
  %r = ndarray.slice %a starts [1] steps [-1] : tensor<6xf32> -> tensor<3xf32>
  return
}

// -----

// slice's last index does not wrap around.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{the window (3,) leaves axis 0 of (6,)}}
  %r = ndarray.slice %a starts [2] steps [9223372036854775807] : tensor<6xf32> -> tensor<3xf32>
  return
}

// -----

// slice keeps the dtype.
func.func @f(%a: tensor<6xf32>) {
  // expected-error @below {{must have the result type 'tensor<3xf32>'}}
  %r = ndarray.slice %a starts [0] steps [1] : tensor<6xf32> -> tensor<3xf64>
  return
}

// -----

// pad keeps the rank.
func.func @f(%a: tensor<3x1xf32>) {
  // expected-error @below {{needs one extent for each axis of (6,)}}
  %r = ndarray.pad %a starts [0] steps [1] : tensor<3x1xf32> -> tensor<6xf32>
  return
}

// -----

// pad has a start for each axis.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs one start for each axis of (6,)}}
  %r = ndarray.pad %a starts [] steps [1] : tensor<3xf32> -> tensor<6xf32>
  return
}

// -----

// pad has a step for each axis.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{needs one step for each axis of (6,)}}
  %r = ndarray.pad %a starts [0] steps [1, 1] : tensor<3xf32> -> tensor<6xf32>
  return
}

// -----

// pad has no step of zero.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{a step cannot be zero}}
  %r = ndarray.pad %a starts [0] steps [0] : tensor<3xf32> -> tensor<6xf32>
  return
}

// -----

// pad starts inside.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{the window (3,) leaves axis 0 of (6,)}}
  %r = ndarray.pad %a starts [-1] steps [1] : tensor<3xf32> -> tensor<6xf32>
  return
}

// -----

// pad ends inside.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{the window (3,) leaves axis 0 of (6,)}}
  %r = ndarray.pad %a starts [2] steps [2] : tensor<3xf32> -> tensor<6xf32>
  return
}

// -----

// pad ends inside when it runs backwards.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{the window (3,) leaves axis 0 of (6,)}}
  %r = ndarray.pad %a starts [1] steps [-1] : tensor<3xf32> -> tensor<6xf32>
  return
}

// -----

// pad's last index does not wrap around.
func.func @f(%a: tensor<3xf32>) {
  // expected-error @below {{the window (3,) leaves axis 0 of (6,)}}
  %r = ndarray.pad %a starts [2] steps [9223372036854775807] : tensor<3xf32> -> tensor<6xf32>
  return
}

// -----

// pad keeps the dtype.
func.func @f(%a: tensor<3xf64>) {
  // expected-error @below {{must have the result type 'tensor<6xf64>'}}
  %r = ndarray.pad %a starts [0] steps [1] : tensor<3xf64> -> tensor<6xf32>
  return
}
