// The types and enums of the `ndarray` dialect, and the classes of its ops.
#ifndef TNP_NDARRAY_BASE_TD
#define TNP_NDARRAY_BASE_TD

include "NDArray/IR/NDArrayAttributes.td"
include "NDArray/IR/NDArrayInterfaces.td"
include "NDArray/IR/NDArrayParameters.td"
include "NDArray/IR/NDArrayTraits.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def NDArray_Tensor : RankedTensorOf<[
  I1, I8, I16, I32, I64, UI8, UI16, UI32, UI64, F16, BF16, F32, F64, Complex<F32>, Complex<F64>],
  [CPred<"::tnp::nd::hasExtents($_self)">]> {
  let summary = "a tensor of one of NumPy's dtypes, static or with its extents as its encoding";
}

def NDArray_Integer : 0DTensorOf<[I64]>,
    BuildableType<"::mlir::RankedTensorType::get({}, $_builder.getI64Type())">;

def NDArray_Number : ConfinedAttr<TypedAttrInterface, [AttrConstraint<
    CPred<"::llvm::isa<::mlir::IntegerAttr, ::mlir::FloatAttr, ::mlir::complex::NumberAttr>($_self)">, "that is a number">]>;

def NDArray_Comparison : CoreEnum<"Comparison",
    [Case<"Eq">, Case<"Ne">, Case<"Lt">, Case<"Le">, Case<"Gt">, Case<"Ge">]>;

def NDArray_Combiner : CoreEnum<"Combiner", [Case<"Sum">, Case<"Prod">, Case<"Max">, Case<"Min">]>;

def NDArray_Update : CoreEnum<"Update",
    [Case<"Sum">, Case<"Prod">, Case<"Max">, Case<"Min">, Case<"Set">]>;

def NDArray_Error : CoreEnum<"ErrorKind", [
    Case<"Value", "value_error">, Case<"Index", "index_error">,
    Case<"Overflow", "overflow_error">, Case<"LinAlg", "linalg_error">], "::tnp::abi">;

def NDArray_Structure : CoreEnum<"Structure", [
    Case<"Lower">, Case<"Upper">, Case<"UnitLower", "unit_lower">, Case<"UnitUpper", "unit_upper">,
    Case<"Factored">]>;

// Each of these declares a rule, so a rule that is left out fails to link.
defvar Differentiable = DeclareOpInterfaceMethods<DifferentiableOp>;
defvar JointlyDifferentiable = DeclareOpInterfaceMethods<JointlyDifferentiableOp>;
defvar Linear = DeclareOpInterfaceMethods<LinearOp>;
defvar Batchable = DeclareOpInterfaceMethods<BatchableOp>;

// The op of a primitive. Its attributes are the fields of the struct `core::<primitive>`, which is
// the def's name less its "Op" unless it says otherwise. NDArrayParameters.td has the rules.
class NDArray_Op<string mnemonic, list<Trait> traits = [], Trait effects = Pure>
    : Op<NDArray_Dialect, mnemonic, !listconcat([effects, PrimitiveOp], traits)> {
  string primitive = !subst("Op", "", NAME);
  // The fields that follow from the op's types.
  dag implied = (ins);
  code rules = "";

  let results = (outs NDArray_Tensor:$result);
  let extraClassDeclaration = Parameters<primitive, arguments, implied>.declaration;
  let extraClassDefinition = Parameters<primitive, arguments, implied>.definition # rules;
}

// An op of one operand whose result has another type. `syntax` covers all but the types.
class NDArray_MappingOp<string mnemonic, string syntax, list<Trait> traits>
    : NDArray_Op<mnemonic, traits # [Batchable]> {
  let assemblyFormat = syntax # " attr-dict `:` type($input) `->` type($result)";
}

// A core::Arithmetic. The def's name, less its "Op", is the opcode.
class NDArray_ArithmeticOp<string mnemonic, list<Trait> traits>
    : NDArray_Op<mnemonic, traits # [Elementwise, Batchable]> {
  defvar opcode = "core::Opcode::" # !subst("Op", "", NAME);
  let primitive = "Arithmetic";
  let implied = (ins Implied<opcode>:$opcode);
  let rules = [{
    static_assert(core::infoOf(}] # opcode # [{).name == "}] # mnemonic # [{" &&
                  core::infoOf(}] # opcode # [{).arity == }] # !size(arguments) # [{,
                  "kOpcodes must give each opcode the name and the arity of its op");
    Tensor $cppClass::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }
  }];
}

class NDArray_UnaryOp<string mnemonic, list<Trait> traits, string meaning>
    : NDArray_ArithmeticOp<mnemonic, traits # [AllTypesMatch<["input", "result"]>]> {
  let summary = meaning;
  let description = "```mlir\n%r = ndarray." # mnemonic # " %a : tensor<4xT>\n```";
  let arguments = (ins NDArray_Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

class NDArray_BinaryOp<string mnemonic, list<Trait> traits, string meaning>
    : NDArray_ArithmeticOp<mnemonic, traits # [AllTypesMatch<["lhs", "rhs", "result"]>]> {
  let summary = meaning;
  let description = "```mlir\n%r = ndarray." # mnemonic # " %a, %b : tensor<4xT>\n```";
  let arguments = (ins NDArray_Tensor:$lhs, NDArray_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

class BoolsShapedLike<string source, string target>
    : TypesMatchWith<target # " is a bool tensor with the shape of " # source, source, target,
        "::llvm::cast<::mlir::ShapedType>($_self).clone(::mlir::IntegerType::get($_ctxt, 1))">;

#endif
