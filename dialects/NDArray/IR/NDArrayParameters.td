// Ties the enums and the attributes of the ops to the enums and structs of lib/Core.
//
// Core holds the only C++ definition of each, since traces are recorded without MLIR. This file
// generates the conversions between the two, and assertions that stop the build where they differ.
#ifndef TNP_NDARRAY_PARAMETERS_TD
#define TNP_NDARRAY_PARAMETERS_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

//===--- Enums ---===//

// An enumerator of Core, and the keyword that stands for it in the IR.
class Case<string enumerator, string spelling = !tolower(enumerator)> {
  string symbol = enumerator;
  string keyword = spelling;
}

// An attribute that holds Core's own enum `name`. `cases` lists all of it, in order. The assertions
// catch a case that has moved or is missing.
class CoreEnum<string name, list<Case> cases, string namespace = "::tnp::core">
    : I32EnumAttr<name, !tolower(name),
        !foreach(i, !range(cases), I32EnumAttrCase<cases[i].symbol, i, cases[i].keyword>)> {
  let cppNamespace = namespace;
  let genSpecializedAttr = 0;
  let returnType = cppType;
  let convertFromStorage = "static_cast<" # cppType # ">($_self.getInt())";
  let constBuilderCall = "$_builder.getI32IntegerAttr(static_cast<int32_t>($0))";
  code assertions = !interleave(!foreach(i, !range(cases),
    "static_assert(static_cast<int>(" # cppType # "::" # cases[i].symbol # ") == " # i #
    ", \"ODS must list the cases in the order of the enum\");\n"), "") #
    "static_assert(!isEnumerator<static_cast<" # cppType # ">(" # !size(cases) #
    ")>(), \"ODS must list each case of the enum\");\n";
}

//===--- Structs ---===//

// A field that is no attribute, since the op's types imply it. `expression` computes it from the op.
class Implied<code expression> { code value = expression; }
def ResultSpec : Implied<"specOf(*this)">;
def ResultShape : Implied<"specOf(*this).shape">;
def ResultDType : Implied<"specOf(*this).dtype">;

// Generates `getParameters` and `setParameters` of an op that stands for the struct `core::<name>`.
//
// Each attribute among `arguments` is the field of the same name, where an underscore steps into a
// nested struct: `lhs_batch` is `lhs.batch`. The other fields are `implied`. Fields are matched by
// name, so their order does not matter, and each must be covered.
class Parameters<string name, dag arguments, dag implied = (ins)> {
  defvar attributes = !filter(i, !range(!size(arguments)), !isa<Attr>(!getdagarg<Constraint>(arguments, i)));
  defvar names = !foreach(i, attributes, !getdagname(arguments, i));
  defvar enums = !filter(each, !foreach(i, attributes, !getdagarg<Attr>(arguments, i)), !isa<CoreEnum>(each));

  code declaration = [{
    using Parameters = ::tnp::core::}] # name # [{;
    Parameters getParameters();
    void setParameters(const Parameters &p);
  }];

  code definition =
    !interleave(!foreach(each, enums, !cast<CoreEnum>(each).assertions), "") #
    "static_assert(hasFields<$cppClass::Parameters>(" # !add(!size(names), !size(implied)) # "),\n" #
    "  \"each field must be in `fields()`, and be an attribute of the op or implied by its types\");\n" #
    "$cppClass::Parameters $cppClass::getParameters() {\n  Parameters p = blank<Parameters>();\n" #
    !interleave(!foreach(each, names,
      "  readField(getProperties()." # each # ", p." # !subst("_", ".", each) # ");\n"), "") #
    !interleave(!foreach(i, !range(!size(implied)),
      "  p." # !getdagname(implied, i) # " = " # !getdagarg<Implied>(implied, i).value # ";\n"), "") #
    "  return p;\n}\n" #
    "void $cppClass::setParameters([[maybe_unused]] const Parameters &p) {\n" #
    !interleave(!foreach(each, names,
      "  writeField(*this, getProperties()." # each # ", p." # !subst("_", ".", each) # ");\n"), "") #
    "}\n";
}

#endif
