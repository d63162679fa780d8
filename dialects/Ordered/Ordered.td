// The `ordered` dialect: what the lowering needs beside linalg.

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Ordered_Dialect : Dialect {
  let name = "ordered";
  let cppNamespace = "::tnp::ordered";
  let summary = "The ops that linalg cannot express, since their steps have an order";
  let description = [{
    They stand beside linalg ops, on the same tensors. A region holds scalar arithmetic.
  }];
}

// The op reads its operands one element at a time, so what computes them can fuse into it. An op
// on tensors without this trait goes from one whole array in memory to another.
def TakesFusedOperands : NativeOpTrait<"TakesFusedOperands"> {
  let cppNamespace = "::tnp::ordered";
}

class Ordered_CombiningOp<string mnemonic, list<Trait> traits>
    : Op<Ordered_Dialect, mnemonic, traits # [Pure, TakesFusedOperands]> {
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$combiner);
  let hasVerifier = 1;
}

def ScatterOp : Ordered_CombiningOp<"scatter",
    [AllTypesMatch<["target", "result"]>, DestinationStyleOpInterface]> {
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
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getTargetMutable(); }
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

def PrecedesOp : Op<Ordered_Dialect, "precedes", [Pure]> {
  let summary = "In a reduction: whether a term comes before what it is combined with";
  let description = [{
    It is how an arg-reduction breaks ties. The operands are two positions among the arguments of a
    `linalg.reduce`'s combiner: that of the new term, and that which the result so far has. It gives
    `term < combined`.

    Unlike `arith.cmpi`, it says that these are positions along the reduced axes. So an emitter that
    takes the terms in order knows that it is false, and only compares where it combines lanes or tasks.

    ```mlir
    %earlier = ordered.precedes %position, %best_position
    ```
  }];
  let arguments = (ins I64:$term, I64:$combined);
  let results = (outs I1:$result);
  let hasVerifier = 1;
  let assemblyFormat = "$term `,` $combined attr-dict";
}

def Ordered_SortKey : I32EnumAttr<"SortKey", "what the bits of an element are compared as", [
    I32EnumAttrCase<"Unsigned", 0, "unsigned">, I32EnumAttrCase<"Signed", 1, "signed">,
    I32EnumAttrCase<"Float", 2, "float">]> {
  let cppNamespace = "::tnp::ordered";
}

def SortOp : Op<Ordered_Dialect, "sort", [Pure, AllShapesMatch<["input", "result"]>]> {
  let summary = "Each row in ascending order, or the positions that would put it so";
  let description = [{
    As `ndarray.sort`. Integers have no sign here, so the key says whether they are compared as
    `signed` or `unsigned`. Floats are compared as `float`, with NaN last.

    ```mlir
    %r = ordered.sort positions %a as signed : tensor<3xi8> -> tensor<3xi64>
    ```
  }];
  let arguments = (ins Non0RankedTensorOf<[I8, I16, I32, I64, F16, BF16, F32, F64]>:$input,
    Ordered_SortKey:$key, UnitAttr:$positions);
  let results = (outs AnyRankedTensor:$result);
  let hasVerifier = 1;
  let assemblyFormat = [{
    (`positions` $positions^)? $input `as` $key attr-dict `:` type($input) `->` type($result)
  }];
}

def FourierPassOp : Op<Ordered_Dialect, "fourier_pass", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "One of Stockham's passes: joins `radix` transforms of length `done` into each new one";
  let description = [{
    The elements hold complex numbers. Along `axis` lie whole transforms, one after another, and the
    `k`th new one joins the `k`th of each of `radix` equal parts. So passes whose radices multiply to
    the axis's extent leave its transform in order. That extent is static.

    ```mlir
    %r = ordered.fourier_pass inverse %a axis 1 radix 4 done 8 : tensor<5x96xi128>
    ```
  }];
  let arguments = (ins RankedTensorOf<[I64, I128]>:$input, I64Attr:$axis,
    ConfinedAttr<I64Attr, [IntMinValue<2>, IntMaxValue<32>]>:$radix,
    ConfinedAttr<I64Attr, [IntPositive]>:$done, UnitAttr:$inverse);
  let results = (outs AnyRankedTensor:$result);
  let hasVerifier = 1;
  let assemblyFormat = [{
    (`inverse` $inverse^)? $input `axis` $axis `radix` $radix `done` $done attr-dict `:` type($input)
  }];
}

def Ordered_Lanes : AnyTypeOf<[AnySignlessInteger, F64, FixedVectorOfRankAndType<[1], [AnySignlessInteger, F64]>]>;

def ApplyOp : Op<Ordered_Dialect, "apply", [Pure]> {
  let summary = "An elementwise function that needs branches or a loop";
  let description = [{
    The body of a linalg op is straight-line code, which the emitters copy at each vector width. This
    op stands there for a function that is not. `tnp-define-applied-functions` generates it later, once.

    It is `gcd` of two unsigned integers, or an elementary function of complex numbers, each of which is
    its real and its imaginary part. The names are those of the `ndarray` ops.

    ```mlir
    %r = ordered.apply "gcd"(%a, %b) : (i64, i64) -> i64
    %real, %imaginary = ordered.apply "exp"(%x, %y) : (f64, f64) -> (f64, f64)
    ```
  }];
  let arguments = (ins StrAttr:$function, Variadic<Ordered_Lanes>:$inputs);
  let results = (outs Variadic<Ordered_Lanes>:$results);
  let hasVerifier = 1;
  let assemblyFormat = "$function `(` $inputs `)` attr-dict `:` functional-type($inputs, $results)";
}
