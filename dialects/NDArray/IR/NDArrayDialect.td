// The `ndarray` dialect.
#ifndef TNP_NDARRAY_DIALECT_TD
#define TNP_NDARRAY_DIALECT_TD

include "mlir/IR/DialectBase.td"

def NDArray_Dialect : Dialect {
  let name = "ndarray";
  let cppNamespace = "::tnp::nd";
  let summary = "The primitives of NumPy, on tensors whose extents are numbers or expressions";
  let description = [{
    Programs are traced into this dialect, and are differentiated and vectorized in it. Each op
    costs a type rule, a lowering, a derivative and a batching rule, so there are few, and none
    promotes or broadcasts its operands. Whatever can be composed of them is left out: `mean` is a
    `reduce` and a `divide`, a reversal is a `slice` with step -1, a dynamic slice is a `gather`,
    and a scan is a `for` that gathers its inputs and scatters its outputs.

    Arithmetic is IEEE 754's for floats and wraps for integers. No input is undefined behaviour,
    and no rewrite may change an elementwise result, not even the sign of a zero.

    An extent that is known only at run time is a `?` in its type, whose encoding has the
    expression for it. So the types alone tell which extents are equal, and no op takes an operand
    for one. Any such extent may be 0 or 1 when the program runs, and none broadcasts.

    ```mlir
    #n0 = #ndarray.symbol<open 0 estimate 100>
    %r = ndarray.concat %a, %b axis 0 : (tensor<?xf32, #ndarray.extents<#n0>>, tensor<2xf32>)
        -> tensor<?xf32, #ndarray.extents<#n0 + 2>>
    ```
  }];
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = "void registerAttributes();";
  // For the attribute of a complex constant alone.
  let dependentDialects = ["::mlir::complex::ComplexDialect"];
}

#endif
