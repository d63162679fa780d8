// The `ndarray` dialect, its types and enums, and the classes of its ops.
#ifndef TNP_NDARRAY_BASE_TD
#define TNP_NDARRAY_BASE_TD

include "NDArray/IR/NDArrayInterfaces.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def NDArray_Dialect : Dialect {
  let name = "ndarray";
  let cppNamespace = "::tnp::nd";
  let summary = "The primitives of NumPy, on tensors of static shape";
  let description = [{
    Programs are traced into this dialect, and are differentiated and vectorized in it. Each op
    costs a type rule, a lowering, a derivative and a batching rule, so there are few, and none
    promotes or broadcasts its operands. Whatever can be composed of them is left out: `mean` is a
    `reduce` and a `divide`, a reversal is a `slice` with step -1, a dynamic slice is a `gather`,
    and a scan is a `for` that gathers its inputs and scatters its outputs.

    Arithmetic is IEEE 754's for floats and wraps for integers. No input is undefined behaviour,
    and no rewrite may change an elementwise result, not even the sign of a zero.
  }];
  let hasConstantMaterializer = 1;
  // For the attribute of a complex constant alone.
  let dependentDialects = ["::mlir::complex::ComplexDialect"];
}

def NDArray_Tensor : StaticShapeTensorOf<[
  I1, I8, I16, I32, I64, UI8, UI16, UI32, UI64, F16, BF16, F32, F64, Complex<F32>, Complex<F64>]> {
  let summary = "a static tensor of one of NumPy's dtypes";
}

def NDArray_Number : ConfinedAttr<TypedAttrInterface, [AttrConstraint<
    CPred<"::llvm::isa<::mlir::IntegerAttr, ::mlir::FloatAttr, ::mlir::complex::NumberAttr>($_self)">, "that is a number">]>;

// The cases' numbers are those of the enums in Core.
def NDArray_Comparison : I32EnumAttr<"ComparisonKind", "comparison", [
    I32EnumAttrCase<"eq", 0>, I32EnumAttrCase<"ne", 1>, I32EnumAttrCase<"lt", 2>,
    I32EnumAttrCase<"le", 3>, I32EnumAttrCase<"gt", 4>, I32EnumAttrCase<"ge", 5>]> {
  let cppNamespace = "::tnp::nd";
}

def NDArray_Combiner : I32EnumAttr<"CombinerKind", "combiner", [
    I32EnumAttrCase<"sum", 0>, I32EnumAttrCase<"prod", 1>,
    I32EnumAttrCase<"max", 2>, I32EnumAttrCase<"min", 3>]> {
  let cppNamespace = "::tnp::nd";
}

def NDArray_Update : I32EnumAttr<"UpdateKind", "update", [
    I32EnumAttrCase<"sum", 0>, I32EnumAttrCase<"prod", 1>,
    I32EnumAttrCase<"max", 2>, I32EnumAttrCase<"min", 3>, I32EnumAttrCase<"set", 4>]> {
  let cppNamespace = "::tnp::nd";
}

def NDArray_Error : I32EnumAttr<"ErrorKind", "error", [
    I32EnumAttrCase<"value_error", 0>, I32EnumAttrCase<"index_error", 1>,
    I32EnumAttrCase<"overflow_error", 2>, I32EnumAttrCase<"linalg_error", 3>]> {
  let cppNamespace = "::tnp::nd";
}

def NDArray_Factorization : I32EnumAttr<"FactorizationKind", "factorization", [
    I32EnumAttrCase<"cholesky", 0>, I32EnumAttrCase<"lu", 1>, I32EnumAttrCase<"qr", 2>,
    I32EnumAttrCase<"full_qr", 3>, I32EnumAttrCase<"qr_triangle", 4>, I32EnumAttrCase<"eigh", 5>,
    I32EnumAttrCase<"eigvalsh", 6>, I32EnumAttrCase<"eig", 7>, I32EnumAttrCase<"eigvals", 8>,
    I32EnumAttrCase<"svd", 9>, I32EnumAttrCase<"full_svd", 10>, I32EnumAttrCase<"svdvals", 11>]> {
  let cppNamespace = "::tnp::nd";
}

def NDArray_Structure : I32EnumAttr<"StructureKind", "structure", [
    I32EnumAttrCase<"lower", 0>, I32EnumAttrCase<"upper", 1>, I32EnumAttrCase<"unit_lower", 2>,
    I32EnumAttrCase<"unit_upper", 3>, I32EnumAttrCase<"factored", 4>]> {
  let cppNamespace = "::tnp::nd";
}

def NDArray_Exchange : I32EnumAttr<"ExchangeKind", "exchange", [
    I32EnumAttrCase<"all_reduce", 0>, I32EnumAttrCase<"all_gather", 1>,
    I32EnumAttrCase<"all_to_all", 2>, I32EnumAttrCase<"broadcast", 3>, I32EnumAttrCase<"reduce", 4>,
    I32EnumAttrCase<"send_receive", 5>]> {
  let cppNamespace = "::tnp::nd";
}

def NonLocal : NativeOpTrait<"NonLocal"> { let cppNamespace = "::tnp::nd"; }

// Each of these declares a rule, so a rule that is left out fails to link.
defvar Differentiable = DeclareOpInterfaceMethods<DifferentiableOp>;
defvar JointlyDifferentiable = DeclareOpInterfaceMethods<JointlyDifferentiableOp>;
defvar Linear = DeclareOpInterfaceMethods<LinearOp>;
defvar Batchable = DeclareOpInterfaceMethods<BatchableOp>;

class NDArray_Op<string mnemonic, list<Trait> traits = [], Trait effects = Pure>
    : Op<NDArray_Dialect, mnemonic, traits # [effects, DeclareOpInterfaceMethods<PrimitiveOp>]> {
  let results = (outs NDArray_Tensor:$result);
}

// An op of one operand whose result has another type. `syntax` covers all but the types.
class NDArray_MappingOp<string mnemonic, string syntax, list<Trait> traits>
    : NDArray_Op<mnemonic, traits # [Batchable]> {
  let assemblyFormat = syntax # " attr-dict `:` type($input) `->` type($result)";
}

// A core::Arithmetic. The def's name, less its "Op", is the opcode.
class NDArray_ArithmeticOp<string mnemonic, list<Trait> traits>
    : NDArray_Op<mnemonic, traits # [Batchable]> {
  let extraClassDefinition = [{
    core::Primitive $cppClass::getPrimitive() {
      return core::Arithmetic{core::Opcode::}] # !subst("Op", "", NAME) # [{};
    }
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
