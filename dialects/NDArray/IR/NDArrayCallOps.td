// The foreign call.
#ifndef TNP_NDARRAY_CALL_OPS_TD
#define TNP_NDARRAY_CALL_OPS_TD

include "NDArray/IR/NDArrayBase.td"

def CallOp : Op<NDArray_Dialect, "call", [NonLocal,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<ConditionallySpeculatable>]> {
  let summary = "Has a library compute any number of results";
  let description = [{
    `target` is the name of a registered `core::CallTarget`, whose type rule verifies the op. Each of
    its attributes is a bool, an `i64`, an `f64`, a string or an `array<i64>`.

    Without `effect` the op is pure. With it, the op runs even if nothing uses its results, and no
    pass merges it with another, takes it out of its region or moves it past another effect.

    A target may declare that its effect only shows the operands, as `callback.debug` does. A derivative
    that computes a region again leaves such an *observer* out, and a map makes it for each row.

    | Transformation | What it does to a call |
    |---|---|
    | `ndarray-jvp` | Calls a linear target on the tangents. Any other needs a `custom` op around it |
    | `ndarray-transpose` | Asks a linear target for its transpose |
    | `ndarray-vectorize` | Calls a target that takes a batch once, and any other in a loop over the rows |

    ```mlir
    %lu, %pivots, %singular = ndarray.call "lapack.lu"(%a)
        : (tensor<5x3x3xf32>) -> (tensor<5x3x3xf32>, tensor<5x3xi32>, tensor<5xi1>)
    %sum = ndarray.call effect "mpi.all_reduce"(%x) with {purpose = "the loss", ranks = 4}
        : (tensor<f32>) -> tensor<f32>
    ```
  }];
  let arguments = (ins StrAttr:$target, Variadic<NDArray_Tensor>:$inputs,
    OptionalAttr<DictionaryAttr>:$target_attributes, UnitAttr:$effect);
  let results = (outs Variadic<NDArray_Tensor>:$results);
  let hasVerifier = 1;
  let assemblyFormat = [{
    (`effect` $effect^)? $target `(` $inputs `)` (`with` $target_attributes^)? attr-dict
    `:` functional-type($inputs, $results)
  }];
}

#endif
