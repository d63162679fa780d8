// The ops of the `ndarray` dialect. Core/Primitives.cpp has the type rule that verifies each.
#ifndef TNP_NDARRAY_OPS_TD
#define TNP_NDARRAY_OPS_TD

include "NDArray/IR/NDArrayBase.td"

//===--- Elementwise ---===//

def AddOp : NDArray_BinaryOp<"add", [Differentiable, Linear]> {
  let summary = "Sum of two numbers";
  let description = [{
    ```mlir
    %r = ndarray.add %a, %b : tensor<4xf32>
    ```
  }];
  let hasFolder = 1;
}

def SubtractOp : NDArray_BinaryOp<"subtract", [Differentiable, Linear]> {
  let summary = "Difference of two numbers";
  let description = [{
    ```mlir
    %r = ndarray.subtract %a, %b : tensor<4xf32>
    ```
  }];
  let hasFolder = 1;
}

def MultiplyOp : NDArray_BinaryOp<"multiply", [Differentiable, Linear]> {
  let summary = "Product of two numbers";
  let description = [{
    ```mlir
    %r = ndarray.multiply %a, %b : tensor<4xf32>
    ```
  }];
  let hasFolder = 1;
}

def DivideOp : NDArray_BinaryOp<"divide", [Differentiable, Linear]> {
  let summary = "Quotient of two floats";
  let description = [{
    ```mlir
    %r = ndarray.divide %a, %b : tensor<4xf32>
    ```
  }];
  let hasFolder = 1;
}

def FloorDivideOp : NDArray_BinaryOp<"floor_divide", [Differentiable]> {
  let summary = "Quotient of two numbers, rounded down";
  let description = [{
    An integer divided by zero is 0.

    ```mlir
    %r = ndarray.floor_divide %a, %b : tensor<4xi32>
    ```
  }];
}

def RemainderOp : NDArray_BinaryOp<"remainder", [Differentiable]> {
  let summary = "What floor_divide leaves over";
  let description = [{
    It has the sign of the divisor. An integer divided by zero leaves 0.

    ```mlir
    %r = ndarray.remainder %a, %b : tensor<4xi32>
    ```
  }];
}

def MaximumOp : NDArray_BinaryOp<"maximum", [Differentiable]> {
  let summary = "The larger operand, or NaN if either is";
  let description = [{
    ```mlir
    %r = ndarray.maximum %a, %b : tensor<4xf32>
    ```
  }];
}

def MinimumOp : NDArray_BinaryOp<"minimum", [Differentiable]> {
  let summary = "The smaller operand, or NaN if either is";
  let description = [{
    ```mlir
    %r = ndarray.minimum %a, %b : tensor<4xf32>
    ```
  }];
}

def NegativeOp : NDArray_UnaryOp<"negative", [Differentiable, Linear]> {
  let summary = "A number with its sign flipped";
  let description = [{
    ```mlir
    %r = ndarray.negative %a : tensor<4xf32>
    ```
  }];
  let hasFolder = 1;
}

def AbsOp : NDArray_UnaryOp<"abs", [Differentiable]> {
  let summary = "Magnitude of a number";
  let description = [{
    ```mlir
    %r = ndarray.abs %a : tensor<4xf32>
    ```
  }];
}

def ExpOp : NDArray_UnaryOp<"exp", [Differentiable]> {
  let summary = "e to the power of a float";
  let description = [{
    ```mlir
    %r = ndarray.exp %a : tensor<4xf32>
    ```
  }];
}

def LogOp : NDArray_UnaryOp<"log", [Differentiable]> {
  let summary = "Natural logarithm of a float";
  let description = [{
    ```mlir
    %r = ndarray.log %a : tensor<4xf32>
    ```
  }];
}

def TanhOp : NDArray_UnaryOp<"tanh", [Differentiable]> {
  let summary = "Hyperbolic tangent of a float";
  let description = [{
    ```mlir
    %r = ndarray.tanh %a : tensor<4xf32>
    ```
  }];
}

def SqrtOp : NDArray_UnaryOp<"sqrt", [Differentiable]> {
  let summary = "Square root of a float";
  let description = [{
    ```mlir
    %r = ndarray.sqrt %a : tensor<4xf32>
    ```
  }];
}

def RandomBitsOp : NDArray_BinaryOp<"random_bits", []> {
  let summary = "64 random bits for each pair of a key and a counter";
  let description = [{
    The Threefry-2x32 cipher of 20 rounds, on int64. As a pure elementwise function it fuses and
    batches like any other.

    ```mlir
    %r = ndarray.random_bits %key, %counter : tensor<4xi64>
    ```
  }];
}

def CompareOp : NDArray_Op<"compare",
    [Batchable, AllTypesMatch<["lhs", "rhs"]>, BoolsShapedLike<"lhs", "result">]> {
  let summary = "Comparison of two operands of one type";
  let description = [{
    Only `ne` holds for a NaN.

    ```mlir
    %r = ndarray.compare lt %a, %b : tensor<4xf32>
    ```
  }];
  let arguments = (ins NDArray_Comparison:$comparison, NDArray_Tensor:$lhs, NDArray_Tensor:$rhs);
  let assemblyFormat = "$comparison $lhs `,` $rhs attr-dict `:` type($lhs)";
}

def SelectOp : NDArray_Op<"select", [Differentiable, Linear, Batchable,
    AllTypesMatch<["on_true", "on_false", "result"]>, BoolsShapedLike<"result", "condition">]> {
  let summary = "One operand where a condition holds, and the other elsewhere";
  let description = [{
    ```mlir
    %r = ndarray.select %condition, %a, %b : tensor<4xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$condition, NDArray_Tensor:$on_true, NDArray_Tensor:$on_false);
  let assemblyFormat = "$condition `,` $on_true `,` $on_false attr-dict `:` type($result)";
  let hasFolder = 1;
}

def ConvertOp : NDArray_MappingOp<"convert", "$input", [Differentiable, Linear]> {
  let summary = "A cast to another element type";
  let description = [{
    The shape stays. Integers wrap. Floats saturate when they become integers, and NaN gives 0.

    ```mlir
    %r = ndarray.convert %a : tensor<4xf32> -> tensor<4xi32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input);
  let hasFolder = 1;
}

//===--- Sources ---===//

def ConstantOp : NDArray_Op<"constant", [ConstantLike, PredOpTrait<"value has the element type",
    CPred<"getValue().getType() == getType().getElementType()">>]> {
  let summary = "One number, repeated";
  let description = [{
    Arrays that a function captures are its arguments, so there is no constant of many numbers.

    ```mlir
    %r = ndarray.constant 0.5 : f32 -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins NDArray_Number:$value);
  let assemblyFormat = "attr-dict $value `->` type($result)";
  let hasFolder = 1;
}

def IotaOp : NDArray_Op<"iota"> {
  let summary = "0, 1, 2, ... along one axis, as int64";
  let description = [{
    ```mlir
    %r = ndarray.iota : tensor<4xi64>
    ```
  }];
  let assemblyFormat = "attr-dict `:` type($result)";
}

//===--- Data movement ---===//

def BroadcastOp : NDArray_MappingOp<"broadcast", "$input `axes` $axes", [Differentiable, Linear]> {
  let summary = "The operand, repeated along new axes and axes of extent 1";
  let description = [{
    `axes` ascends, and gives the result's axis for each of the operand's. Each extent of the
    operand is 1 or that of its axis in the result.

    ```mlir
    %r = ndarray.broadcast %a axes [1] : tensor<3xf32> -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, DenseI64ArrayAttr:$axes);
  let hasFolder = 1;
}

def ReshapeOp : NDArray_MappingOp<"reshape", "$input", [Differentiable, Linear]> {
  let summary = "The same elements in row-major order, under another shape";
  let description = [{
    ```mlir
    %r = ndarray.reshape %a : tensor<6xf32> -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input);
  let hasFolder = 1;
}

def TransposeOp : NDArray_MappingOp<"transpose", "$input `permutation` $permutation",
    [Differentiable, Linear]> {
  let summary = "The operand with its axes reordered";
  let description = [{
    Axis `i` of the result is axis `permutation[i]` of the operand.

    ```mlir
    %r = ndarray.transpose %a permutation [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, DenseI64ArrayAttr:$permutation);
  let hasFolder = 1;
}

def SliceOp : NDArray_MappingOp<"slice", "$input `starts` $starts `steps` $steps",
    [Differentiable, Linear]> {
  let summary = "Evenly spaced elements of the operand";
  let description = [{
    Along each axis, element `i` of the result is element `start + i * step` of the operand, which
    must exist. A step may be negative, but not zero.

    ```mlir
    %r = ndarray.slice %a starts [5] steps [-2] : tensor<6xf32> -> tensor<3xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, DenseI64ArrayAttr:$starts, DenseI64ArrayAttr:$steps);
  let hasFolder = 1;
}

def PadOp : NDArray_MappingOp<"pad", "$input `starts` $starts `steps` $steps",
    [Differentiable, Linear]> {
  let summary = "The operand, spread out among zeros";
  let description = [{
    The transpose of `slice`: along each axis, element `i` of the operand becomes element
    `start + i * step` of the result, which must exist.

    ```mlir
    %r = ndarray.pad %a starts [1] steps [2] : tensor<3xf32> -> tensor<7xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, DenseI64ArrayAttr:$starts, DenseI64ArrayAttr:$steps);
  let hasFolder = 1;
}

//===--- Reductions ---===//

def ReduceOp : NDArray_MappingOp<"reduce", "$combiner $input `axes` $axes",
    [Differentiable, Linear]> {
  let summary = "The sum, product, maximum or minimum along some axes";
  let description = [{
    `axes` ascends. Elements are converted to the result's type, which for `sum` and `prod` is a
    number, and are combined in an order that depends on the shape alone.

    ```mlir
    %r = ndarray.reduce sum %a axes [1] : tensor<2x3xi32> -> tensor<2xi64>
    ```
  }];
  let arguments = (ins NDArray_Combiner:$combiner, NDArray_Tensor:$input, DenseI64ArrayAttr:$axes);
}

def ArgReduceOp : NDArray_MappingOp<"arg_reduce", "$combiner $input `axis` $axis", []> {
  let summary = "The position of the maximum or minimum along one axis";
  let description = [{
    The axis must not be empty. The first NaN wins, or else the first of equal elements.

    ```mlir
    %r = ndarray.arg_reduce max %a axis 1 : tensor<2x3xf32> -> tensor<2xi64>
    ```
  }];
  let arguments = (ins NDArray_Combiner:$combiner, NDArray_Tensor:$input, I64Attr:$axis);
}

def DotGeneralOp : NDArray_Op<"dot_general", [Differentiable, Linear, Batchable]> {
  let summary = "Sums of products over paired axes, for each index of a batch";
  let description = [{
    The operands are numbers of one type, and paired axes have equal extents. The result has the
    batch axes, then the other axes of `lhs`, then those of `rhs`.

    ```mlir
    %r = ndarray.dot_general %a, %b batch [] by [] contract [1] by [0]
        : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$lhs, NDArray_Tensor:$rhs,
    DenseI64ArrayAttr:$lhs_batch, DenseI64ArrayAttr:$rhs_batch,
    DenseI64ArrayAttr:$lhs_contracting, DenseI64ArrayAttr:$rhs_contracting);
  let assemblyFormat = [{
    $lhs `,` $rhs `batch` $lhs_batch `by` $rhs_batch
    `contract` $lhs_contracting `by` $rhs_contracting
    attr-dict `:` functional-type(operands, $result)
  }];
}

#endif
