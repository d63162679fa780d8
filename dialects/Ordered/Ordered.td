// The `ordered` dialect: what the lowering needs beside linalg.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Ordered_Dialect : Dialect {
  let name = "ordered";
  let cppNamespace = "::tnp::ordered";
  let summary = "The ops that linalg cannot express, since their steps have an order";
  let description = [{
    They stand beside linalg ops, on the same tensors. A region holds scalar arithmetic, so nothing
    here depends on a dtype's meaning but `sort`.
  }];
}

class Ordered_CombiningOp<string mnemonic, list<Trait> traits>
    : Op<Ordered_Dialect, mnemonic, traits # [Pure]> {
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$combiner);
  let hasVerifier = 1;
}

def ScatterOp : Ordered_CombiningOp<"scatter", [AllTypesMatch<["target", "result"]>]> {
  let summary = "The target, with windows combined into it one after another";
  let description = [{
    As `ndarray.scatter`, but each window must lie inside the target. The region takes an update
    and the element that it meets.

    ```mlir
    %r = ordered.scatter %a, %u[%rows] axes [0]
        : (tensor<9xf32>, tensor<5x1xf32>, tensor<5xi64>) -> tensor<9xf32> {
    ^bb0(%update: f32, %old: f32):
      ordered.yield %update : f32
    }
    ```
  }];
  let arguments = (ins AnyRankedTensor:$target, AnyRankedTensor:$updates,
    Variadic<RankedTensorOf<[I64]>>:$starts, DenseI64ArrayAttr:$axes, UnitAttr:$unique);
  let assemblyFormat = [{
    (`unique` $unique^)? $target `,` $updates `[` $starts `]` `axes` $axes
    `:` functional-type(operands, $result) $combiner attr-dict
  }];
  let extraClassDeclaration = [{
    /// How many axes of the updates come before the window's.
    int64_t getStartRank() { return getUpdates().getType().getRank() - getType().getRank(); }
  }];
}

def CumulativeOp : Ordered_CombiningOp<"cumulative", [AllTypesMatch<["input", "result"]>]> {
  let summary = "The running combination along one axis";
  let description = [{
    The region takes an element and the result so far, which starts as the first element.

    ```mlir
    %r = ordered.cumulative %a axis 0 : tensor<9xi32> {
    ^bb0(%term: i32, %sofar: i32):
      %sum = arith.addi %term, %sofar : i32
      ordered.yield %sum : i32
    }
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input, I64Attr:$axis);
  let assemblyFormat = "$input `axis` $axis  `:` type($result) $combiner attr-dict";
}

def YieldOp : Op<Ordered_Dialect, "yield", [Pure, Terminator]> {
  let summary = "Ends a region with its element";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def SortOp : Op<Ordered_Dialect, "sort", [Pure, AllShapesMatch<["input", "result"]>]> {
  let summary = "As `ndarray.sort`, for elements that hold the `tnp::DType` numbered `dtype`";
  let description = [{
    ```mlir
    %r = ordered.sort positions %a dtype 5 : tensor<3xi8> -> tensor<3xi64>
    ```
  }];
  let arguments = (ins Non0RankedTensorOf<[AnyType]>:$input, I64Attr:$dtype, UnitAttr:$positions);
  let results = (outs AnyRankedTensor:$result);
  let hasVerifier = 1;
  let assemblyFormat = [{
    (`positions` $positions^)? $input `dtype` $dtype attr-dict `:` type($input) `->` type($result)
  }];
}

def FourierPassOp : Op<Ordered_Dialect, "fourier_pass", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "One of Stockham's passes: joins `radix` transforms of length `done` into each new one";
  let description = [{
    The elements hold complex numbers. Along `axis` lie whole transforms, one after another, and the
    `k`th new one joins the `k`th of each of `radix` equal parts. So passes whose radices multiply to
    the axis's extent leave its transform in order.

    ```mlir
    %r = ordered.fourier_pass inverse %a axis 1 radix 4 done 8 : tensor<5x96xi128>
    ```
  }];
  let arguments = (ins StaticShapeTensorOf<[I64, I128]>:$input, I64Attr:$axis,
    ConfinedAttr<I64Attr, [IntMinValue<2>, IntMaxValue<32>]>:$radix,
    ConfinedAttr<I64Attr, [IntPositive]>:$done, UnitAttr:$inverse);
  let results = (outs AnyStaticShapeTensor:$result);
  let hasVerifier = 1;
  let assemblyFormat = [{
    (`inverse` $inverse^)? $input `axis` $axis `radix` $radix `done` $done attr-dict `:` type($input)
  }];
}

def ByTileOp : Op<Ordered_Dialect, "by_tile", [Pure, SameOperandsAndResultElementType]> {
  let summary = "In a sweep: what each tile has of a reduction over the rows";
  let description = [{
    ```mlir
    %partials = ordered.by_tile %sums : tensor<100xf32> -> tensor<8x100xf32>
    ```
  }];
  let arguments = (ins AnyStaticShapeTensor:$input);
  let results = (outs AnyStaticShapeTensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}

def ApplyOp : Op<Ordered_Dialect, "apply", [Pure, SameOperandsAndResultType]> {
  let summary = "A function of the runtime, on one lane after another";
  let description = [{
    It stands in the body of a linalg op, for what cannot be computed without branches. A
    function of one number ignores the second.

    ```mlir
    %r = ordered.apply "gcd" (%a, %b) : i64
    ```
  }];
  let arguments = (ins StrAttr:$function, SignlessIntegerLike:$first, SignlessIntegerLike:$second);
  let results = (outs SignlessIntegerLike:$result);
  let assemblyFormat = "$function `(` $first `,` $second `)` attr-dict `:` type($result)";
}
