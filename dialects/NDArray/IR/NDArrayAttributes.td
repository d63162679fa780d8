// The attributes that hold extents, which Core/Extents.h describes.
#ifndef TNP_NDARRAY_ATTRIBUTES_TD
#define TNP_NDARRAY_ATTRIBUTES_TD

include "NDArray/IR/NDArrayDialect.td"
include "mlir/IR/AttrTypeBase.td"

// An `Extent` or a `Shape`. Their `==` asks about values, where an attribute is its expression.
class ExpressionParameter<string type, string accessor = type> : AttrParameter<type, "", accessor> {
  let comparator = "::tnp::core::areIdentical($_lhs, $_rhs)";
}

// An op that has one gives and takes the plain value.
class NDArray_Attr<string name, string keyword, ExpressionParameter parameter>
    : AttrDef<NDArray_Dialect, name> {
  let mnemonic = keyword;
  let parameters = (ins parameter:$value);
  let hasCustomAssemblyFormat = 1;
  let returnType = parameter.cppAccessorType;
  let convertFromStorage = "$_self.getValue()";
  let constBuilderCall = "::tnp::nd::" # name # "Attr::get($_builder.getContext(), $0)";
}

def NDArray_Symbol : NDArray_Attr<"Symbol", "symbol", ExpressionParameter<"::tnp::Extent">> {
  let summary = "an integer that is known only at run time";
  let description = [{
    An `open` symbol is the extent of an axis of an argument, and has one value for a whole call.
    Cost models go by its `estimate`. A `computed` symbol has a value only inside a `with_extents`
    that binds it, and its range may depend on earlier symbols. The symbols of a function are
    numbered in one sequence, the open ones first.

    Symbols print as aliases at the top of a module.

    ```mlir
    #n0 = #ndarray.symbol<open 0 estimate 100 bound 1024>
    #s1 = #ndarray.symbol<computed 1 from 0 to #n0 - 1>
    ```
  }];
}

def NDArray_Extent : NDArray_Attr<"Extent", "extent", ExpressionParameter<"::tnp::Extent">> {
  let summary = "a number, or an expression of symbols";
  let description = [{
    A polynomial of symbols and of three functions: `pos(a)` is `max(a, 0)`, `floordiv(a, b)` is 0
    where `b` is, and `clamp(a, lowest, highest)` keeps `a` between two bounds. It is brought into
    one canonical form when it is parsed, and may then be written with `min` and `max` too.

    An op prints the expression alone.

    ```mlir
    #ndarray.extent<2 * #n0 + pos(#s1 - 1)>
    ```
  }];
}

def NDArray_Extents : NDArray_Attr<"Extents", "extents",
    ExpressionParameter<"::tnp::Shape", "const ::tnp::Shape &">> {
  let summary = "a list of extents";
  let description = [{
    As the encoding of a tensor it has one extent for each axis: the number that the type shows, or
    an expression where the type shows `?`. A static tensor has no encoding.

    An op prints the list in square brackets.

    ```mlir
    tensor<?x32xf32, #ndarray.extents<#n0 + 1, 32>>
    ```
  }];
}

#endif
