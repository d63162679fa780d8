// The ops of the `ndarray` dialect. Core/TypeRules.cpp has the type rule that verifies each.
#ifndef TNP_NDARRAY_OPS_TD
#define TNP_NDARRAY_OPS_TD

include "NDArray/IR/NDArrayArithmeticOps.td"
include "NDArray/IR/NDArrayCallOps.td"
include "NDArray/IR/NDArrayControlOps.td"

//===--- Elementwise ---===//

def CompareOp : NDArray_Op<"compare",
    [Elementwise, Batchable, AllTypesMatch<["lhs", "rhs"]>, BoolsShapedLike<"lhs", "result">]> {
  let summary = "Comparison of two operands of one type";
  let description = [{
    Only `ne` holds for a NaN. Complex numbers go by their real parts, and then by the others.

    ```mlir
    %r = ndarray.compare lt %a, %b : tensor<4xf32>
    ```
  }];
  let arguments = (ins NDArray_Comparison:$comparison, NDArray_Tensor:$lhs, NDArray_Tensor:$rhs);
  let assemblyFormat = "$comparison $lhs `,` $rhs attr-dict `:` type($lhs)";
}

def SelectOp : NDArray_Op<"select", [Elementwise, DataMovement, Differentiable, Linear, Batchable,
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

def ConvertOp : NDArray_MappingOp<"convert", "$input", [Elementwise, Differentiable, Linear]> {
  let summary = "A cast to another element type";
  let description = [{
    The shape stays. Integers wrap. Floats saturate when they become integers, and NaN gives 0.
    A complex number gives its real part, but is true if either part is.

    ```mlir
    %r = ndarray.convert %a : tensor<4xf32> -> tensor<4xi32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input);
  let implied = (ins ResultDType:$dtype);
  let hasFolder = 1;
}

def BitcastOp : NDArray_MappingOp<"bitcast", "$input", [Elementwise, Differentiable]> {
  let summary = "The same bits, as numbers of another type of the same size";
  let description = [{
    ```mlir
    %r = ndarray.bitcast %a : tensor<4xf32> -> tensor<4xi32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input);
  let implied = (ins ResultDType:$dtype);
}

def PartOp : NDArray_MappingOp<"part", "(`imaginary` $imaginary^)? $input",
    [Elementwise, Differentiable, Linear]> {
  let summary = "The real or the imaginary part of complex numbers";
  let description = [{
    ```mlir
    %r = ndarray.part imaginary %z : tensor<4xcomplex<f32>> -> tensor<4xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, UnitAttr:$imaginary);
}

def ComplexOp : NDArray_Op<"complex", [Elementwise, JointlyDifferentiable, Linear, Batchable]> {
  let summary = "Complex numbers from their parts, which are float32 or float64";
  let description = [{
    ```mlir
    %z = ndarray.complex %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xcomplex<f32>>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$real, NDArray_Tensor:$imaginary);
  let primitive = "MakeComplex";
  let assemblyFormat = "$real `,` $imaginary attr-dict `:` functional-type(operands, $result)";
}

def StopGradientOp : NDArray_Op<"stop_gradient",
    [Elementwise, Differentiable, Batchable, AllTypesMatch<["input", "result"]>]> {
  let summary = "The operand, as a constant to every derivative";
  let description = [{
    ```mlir
    %r = ndarray.stop_gradient %a : tensor<4xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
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
  let implied = (ins ResultSpec:$spec);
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
  let implied = (ins Implied<"shapeOf(getType()).product()">:$size);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def ExtentOp : NDArray_Op<"extent"> {
  let summary = "The value of an extent, as an int64 without axes";
  let description = [{
    Like `iota` it has no operands and is an integer. So it has no derivative, and all rows of a
    batch share it.

    ```mlir
    #n0 = #ndarray.symbol<open 0 estimate 100>
    %r = ndarray.extent 2 * #n0 - 1
    ```
  }];
  let arguments = (ins NDArray_Extent:$extent);
  let results = (outs NDArray_Integer:$result);
  let primitive = "ExtentValue";
  let assemblyFormat = "custom<Extent>($extent) attr-dict";
  let hasFolder = 1;
}

//===--- Data movement ---===//

def CopyOp : NDArray_Op<"copy",
    [Elementwise, View, Differentiable, Linear, Batchable, AllTypesMatch<["input", "result"]>]> {
  let summary = "The operand, on the device of the operation and perhaps in new memory";
  let description = [{
    A `dense` copy is row-major, and shares no memory with its operand. Any other only brings the
    operand to the device. That matters to eager code alone. A compiled function runs on one
    device and plans its own buffers, so the op folds to its operand.

    ```mlir
    %r = ndarray.copy dense %a : tensor<4xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, UnitAttr:$dense);
  let assemblyFormat = "(`dense` $dense^)? $input attr-dict `:` type($result)";
  let hasFolder = 1;
}

def BroadcastOp : NDArray_MappingOp<"broadcast", "$input `axes` $axes",
    [View, Differentiable, Linear]> {
  let summary = "The operand, repeated along new axes and axes of extent 1";
  let description = [{
    `axes` ascends, and gives the result's axis for each of the operand's. Each extent of the
    operand is the number 1, or that of its axis in the result.

    ```mlir
    %r = ndarray.broadcast %a axes [1] : tensor<3xf32> -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, DenseI64ArrayAttr:$axes);
  let implied = (ins ResultShape:$shape);
  let hasFolder = 1;
}

def ReshapeOp : NDArray_MappingOp<"reshape", "$input", [InjectiveView, Differentiable, Linear]> {
  let summary = "The same elements in row-major order, under another shape";
  let description = [{
    ```mlir
    %r = ndarray.reshape %a : tensor<6xf32> -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input);
  let implied = (ins ResultShape:$shape);
  let hasFolder = 1;
}

def TransposeOp : NDArray_MappingOp<"transpose", "$input `permutation` $permutation",
    [InjectiveView, Differentiable, Linear]> {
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

def SliceOp : NDArray_MappingOp<"slice", "$input `starts` custom<Extents>($starts) `steps` $steps",
    [InjectiveView, PartialRead, Differentiable, Linear]> {
  let summary = "Evenly spaced elements of the operand";
  let description = [{
    Along each axis, element `i` of the result is element `start + i * step` of the operand, which
    must exist. So the start of an empty slice may be anything. A step is a number, and may be
    negative, but not zero.

    ```mlir
    %r = ndarray.slice %a starts [5] steps [-2] : tensor<6xf32> -> tensor<3xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, NDArray_Extents:$starts, DenseI64ArrayAttr:$steps);
  let primitive = "StridedSlice";
  let implied = (ins ResultShape:$shape);
  let hasFolder = 1;
}

def PadOp : NDArray_MappingOp<"pad", "$input `starts` custom<Extents>($starts) `steps` $steps",
    [DataMovement, Differentiable, Linear]> {
  let summary = "The operand, spread out among zeros";
  let description = [{
    The transpose of `slice`: along each axis, element `i` of the operand becomes element
    `start + i * step` of the result, which must exist.

    ```mlir
    %r = ndarray.pad %a starts [1] steps [2] : tensor<3xf32> -> tensor<7xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, NDArray_Extents:$starts, DenseI64ArrayAttr:$steps);
  let implied = (ins ResultShape:$shape);
  let hasFolder = 1;
}

def ConcatOp : NDArray_Op<"concat", [DataMovement, JointlyDifferentiable, Linear, Batchable]> {
  let summary = "The operands, one after another along an axis";
  let description = [{
    They agree in element type and in their other extents.

    ```mlir
    %r = ndarray.concat %a, %b axis 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
    ```
  }];
  let arguments = (ins Variadic<NDArray_Tensor>:$inputs, I64Attr:$axis);
  let assemblyFormat = "$inputs `axis` $axis attr-dict `:` functional-type(operands, $result)";
}

def GatherOp : NDArray_Op<"gather",
    [PartialRead, KeepsSharedOperands, Differentiable, Linear, Batchable]> {
  let summary = "Windows of the operand, at starts that are computed";
  let description = [{
    There is an int64 tensor of starts for each of `axes`, which ascends, and all have one shape.
    The result has their axes and then the window's, one for each of the operand's. Along other
    axes a window starts at 0. A negative start counts from the end, and is then clamped so that
    the window fits. `unique` promises that no two windows overlap.

    With starts of no axes, this is a dynamic slice.

    ```mlir
    %r = ndarray.gather %a[%rows] axes [0] : (tensor<9x4xf32>, tensor<5xi64>) -> tensor<5x1x4xf32>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, Variadic<NDArray_Tensor>:$starts,
    DenseI64ArrayAttr:$axes, UnitAttr:$unique);
  let implied = (ins Implied<"windowOf(getResult(), getInput())">:$window);
  let assemblyFormat = [{
    (`unique` $unique^)? $input `[` $starts `]` `axes` $axes
    attr-dict `:` functional-type(operands, $result)
  }];
}

def ScatterOp : NDArray_Op<"scatter", [JointlyDifferentiable, Linear, Batchable]> {
  let summary = "The operand, with windows updated at starts that are computed";
  let description = [{
    `updates` has the type of a `gather` by the same starts, and goes where that would read. The
    windows take their turns in row-major order, so with `set` the last one wins.

    With starts of no axes and `set`, this is a dynamic update of a slice.

    ```mlir
    %r = ndarray.scatter sum %a, %u[%rows] axes [0]
        : (tensor<9x4xf32>, tensor<5x1x4xf32>, tensor<5xi64>) -> tensor<9x4xf32>
    ```
  }];
  let arguments = (ins NDArray_Update:$update, NDArray_Tensor:$input, NDArray_Tensor:$updates,
    Variadic<NDArray_Tensor>:$starts, DenseI64ArrayAttr:$axes, UnitAttr:$unique);
  let assemblyFormat = [{
    $update (`unique` $unique^)? $input `,` $updates `[` $starts `]` `axes` $axes
    attr-dict `:` functional-type(operands, $result)
  }];
}

def SortOp : NDArray_MappingOp<"sort", "(`positions` $positions^)? $input",
    [Differentiable, NonLocal]> {
  let summary = "The elements in ascending order along the last axis, or where they came from";
  let description = [{
    NaN comes last. Equal elements keep the order of their positions.

    ```mlir
    %r = ndarray.sort positions %a : tensor<2x3xf32> -> tensor<2x3xi64>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, UnitAttr:$positions);
}

//===--- Reductions ---===//

def CumulativeOp : NDArray_Op<"cumulative",
    [Differentiable, Linear, Batchable, NonLocal, AllTypesMatch<["input", "result"]>]> {
  let summary = "The running sum, product, maximum or minimum along one axis";
  let description = [{
    Elements are combined one by one, in order.

    ```mlir
    %r = ndarray.cumulative sum %a axis 1 : tensor<2x3xf32>
    ```
  }];
  let arguments = (ins NDArray_Combiner:$combiner, NDArray_Tensor:$input, I64Attr:$axis);
  let assemblyFormat = "$combiner $input `axis` $axis attr-dict `:` type($result)";
}

def FourierOp : NDArray_Op<"fourier",
    [Differentiable, Linear, Batchable, NonLocal, AllTypesMatch<["input", "result"]>]> {
  let summary = "The discrete Fourier transform along one axis";
  let description = [{
    The elements are complex, and the length has no prime factor above 31. The exponent is negative
    unless it is the `inverse`, and neither divides by the length.

    ```mlir
    %r = ndarray.fourier inverse %a axis 1 : tensor<2x12xcomplex<f32>>
    ```
  }];
  let arguments = (ins NDArray_Tensor:$input, I64Attr:$axis, UnitAttr:$inverse);
  let assemblyFormat = "(`inverse` $inverse^)? $input `axis` $axis attr-dict `:` type($result)";
}

def ReduceOp : NDArray_MappingOp<"reduce", "$combiner $input `axes` $axes",
    [Differentiable, Linear, NonLocal]> {
  let summary = "The sum, product, maximum or minimum along some axes";
  let description = [{
    `axes` ascends. Elements are converted to the result's type, which for `sum` and `prod` is a
    number, and are combined in an order that depends on the shape alone.

    ```mlir
    %r = ndarray.reduce sum %a axes [1] : tensor<2x3xi32> -> tensor<2xi64>
    ```
  }];
  let arguments = (ins NDArray_Combiner:$combiner, NDArray_Tensor:$input, DenseI64ArrayAttr:$axes);
  let implied = (ins ResultDType:$accumulator);
}

def ArgReduceOp : NDArray_MappingOp<"arg_reduce", "$combiner $input `axis` $axis", [NonLocal]> {
  let summary = "The position of the maximum or minimum along one axis";
  let description = [{
    The axis must not be empty. The first NaN wins, or else the first of equal elements.

    ```mlir
    %r = ndarray.arg_reduce max %a axis 1 : tensor<2x3xf32> -> tensor<2xi64>
    ```
  }];
  let arguments = (ins NDArray_Combiner:$combiner, NDArray_Tensor:$input, I64Attr:$axis);
}

def DotGeneralOp : NDArray_Op<"dot_general",
    [Product, KeepsSharedOperands, Differentiable, Linear, Batchable, NonLocal]> {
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

//===--- Linear algebra ---===//

def SolveOp : NDArray_Op<"solve",
    [Product, KeepsSharedOperands, Differentiable, Linear, Batchable, NonLocal]> {
  let summary = "The solutions of linear systems, by LAPACK";
  let description = [{
    `matrices` are square, and `sides` has as many rows. With `factored` it reads the `factors` and the
    pivots that a call of `lapack.lu` makes of the matrices, which then only carry the derivative. So
    no derivative of any order factors them again.

    It runs as a foreign call. It is an op of its own because it is linear in `sides` alone, and has
    a derivative in `matrices` too.

    ```mlir
    %x = ndarray.solve lower transposed %a, %b : (tensor<3x3xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
    ```
  }];
  let arguments = (ins NDArray_Structure:$structure, NDArray_Tensor:$matrices, NDArray_Tensor:$sides,
    Variadic<NDArray_Tensor>:$factors, UnitAttr:$transposed);
  let assemblyFormat = [{
    $structure (`transposed` $transposed^)? $matrices `,` $sides (`by` $factors^)?
    attr-dict `:` functional-type(operands, $result)
  }];
}

#endif
