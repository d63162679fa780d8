// The `runtime` dialect: what generated code leaves to the runtime.

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Runtime_Dialect : Dialect {
  let name = "runtime";
  let cppNamespace = "::tnp::rt";
  let summary = "The ops whose work the runtime does";
  let description = [{
    The compiler emits no loops for these ops, and never looks inside them. They appear when
    `ndarray` is lowered, and keep their meaning and their memory effects until the last passes make
    calls and branches of them.
  }];
}

def Runtime_Error : I32EnumAttr<"ErrorKind", "the exception that the caller gets", [
    I32EnumAttrCase<"value_error", 0>, I32EnumAttrCase<"index_error", 1>,
    I32EnumAttrCase<"overflow_error", 2>, I32EnumAttrCase<"linalg_error", 3>]> {
  let cppNamespace = "::tnp::rt";
}

def Runtime_Buffer : ConfinedType<AnyMemRef,
    [CPred<"::llvm::cast<::mlir::MemRefType>($_self).getLayout().isIdentity()">],
    "a row-major buffer">;

def CallOp : Op<Runtime_Dialect, "call", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<ConditionallySpeculatable>]> {
  let summary = "A call of a foreign target, on tensors or on buffers";
  let description = [{
    This is `ndarray.call` after the lowering. Element types then say only how elements are stored,
    so `dtypes` names the dtype of each input, and then of each result.

    On tensors it is pure, unless it has an `effect`.

    ```mlir
    %factor, %failed = runtime.call "lapack.cholesky"(%a) dtypes ["float32", "float32", "bool"]
        : (tensor<9x9xf32>) -> (tensor<9x9xf32>, tensor<i8>)
    ```

    The memory plan gives it a buffer in the place of each result. It then reads its inputs and
    writes its outputs, which overlap neither an input nor each other.

    ```mlir
    runtime.call "lapack.cholesky"(%a) into(%factor, %failed : memref<9x9xf32>, memref<i8>)
        dtypes ["float32", "float32", "bool"] : (memref<9x9xf32>) -> ()
    ```
  }];
  let arguments = (ins StrAttr:$target,
    Variadic<AnyTypeOf<[AnyRankedTensor, Runtime_Buffer]>>:$inputs,
    Variadic<Runtime_Buffer>:$outputs, OptionalAttr<DictionaryAttr>:$target_attributes,
    StrArrayAttr:$dtypes, UnitAttr:$effect);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let hasVerifier = 1;
  let assemblyFormat = [{
    (`effect` $effect^)? $target `(` $inputs `)` (`into` `(` $outputs^ `:` type($outputs) `)`)?
    (`with` $target_attributes^)? `dtypes` $dtypes attr-dict `:` functional-type($inputs, $results)
  }];
  let extraClassDeclaration = [{
    /// The shape and the dtype of each input, and then of each result or output. An extent that is
    /// known only at run time is `ShapedType::kDynamic`.
    std::vector<::tnp::Spec> getSpecs();

    /// Creates the same call on buffers.
    CallOp createOnBuffers(::mlir::ImplicitLocOpBuilder &builder, ::mlir::ValueRange inputs,
                           ::mlir::ValueRange outputs);
  }];
}

def RaiseOp : Op<Runtime_Dialect, "raise", [MemoryEffects<[MemWrite]>]> {
  let summary = "Ends the function with an `abi::Failure`, if a condition holds";
  let description = [{
    The function's caller then throws the exception `error`. In the message of an `index_error` or an
    `overflow_error`, `element` takes the place of `{}`. In any message, the values of `shown` take
    the places of `{0}`, `{1}` and so on. There are at most `abi::kMaxShownExtents`.

    ```mlir
    runtime.raise if %outside index_error "{} is out of range" (%index)
    runtime.raise if %differ value_error "({0},) is not ({1},)" (%difference) shown(%n, %m)
    ```
  }];
  let arguments = (ins I1:$condition, Runtime_Error:$error, StrAttr:$message, I64:$element,
    Variadic<I64>:$shown);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$condition, "::tnp::abi::ErrorKind":$error,
                   "::llvm::StringRef":$message, "::mlir::Value":$element,
                   CArg<"::mlir::ValueRange", "{}">:$shown), [{
      build($_builder, $_state, condition, static_cast<ErrorKind>(error), message, element, shown);
    }]>
  ];
  let hasVerifier = 1;
  let assemblyFormat = [{
    `if` $condition $error $message `(` $element `)` (`shown` `(` $shown^ `)`)? attr-dict
  }];
}

def AllocateOp : Op<Runtime_Dialect, "allocate", [MemoryEffects<[MemWrite]>]> {
  let summary = "Memory whose size the function computes";
  let description = [{
    It lasts until its `slot` is asked for again, or the call ends in any way. So a loop reuses the
    memory of its earlier iterations, and nothing is freed by generated code. If there is not enough,
    the function ends with a MemoryError.

    ```mlir
    %memory = runtime.allocate slot 0 (%bytes) : memref<?xi8>
    ```
  }];
  let arguments = (ins I64Attr:$slot, I64:$bytes);
  let results = (outs MemRefRankOf<[I8], [1]>:$memory);
  let assemblyFormat = "`slot` $slot `(` $bytes `)` attr-dict `:` type($memory)";
}

def AllocateResultOp : Op<Runtime_Dialect, "allocate_result", [MemoryEffects<[MemWrite]>]> {
  let summary = "The buffer of a result whose shape the function computes";
  let description = [{
    The caller gets it as the result at `position`, which counts all results. There is one of `sizes`
    for each `?` of the type. A function asks once for each such result, unless it fails. If there is
    not enough memory, it ends with a MemoryError.

    ```mlir
    %selected = runtime.allocate_result 0 (%count) : memref<?x3xf32>
    ```
  }];
  let arguments = (ins I64Attr:$position, Variadic<Index>:$sizes);
  let results = (outs Runtime_Buffer:$buffer);
  let hasVerifier = 1;
  let assemblyFormat = "$position `(` $sizes `)` attr-dict `:` type($buffer)";
}
