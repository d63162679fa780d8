// Builds ops that MLIR knows nothing of.
#include "Codegen/StableHLO/Ops.h"

#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

namespace tnp::hlo {

Attribute OpaqueDialect::parseAttribute(DialectAsmParser &parser, Type) const {
  return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()), parser.getFullSymbolSpec(),
                         NoneType::get(getContext()));
}

Attribute attribute(MLIRContext *context, const Twine &text) {
  return OpaqueAttr::get(StringAttr::get(context, StableHLODialect::getDialectNamespace()),
                         text.str(), NoneType::get(context));
}

Operation *create(ImplicitLocOpBuilder &b, StringRef name, TypeRange results, ValueRange operands,
                  Attributes attributes, unsigned regions) {
  OperationState state(b.getLoc(), ((name.contains('.') ? "" : "stablehlo.") + name).str(),
                       operands, results, attributes);
  for (unsigned region = 0; region < regions; ++region)
    state.addRegion();
  return b.OpBuilder::create(state);
}

void define(ImplicitLocOpBuilder &b, Region &region, TypeRange arguments, Body body) {
  const OpBuilder::InsertionGuard guard(b);
  Block *block =
      b.createBlock(&region, {}, arguments, SmallVector<Location>(arguments.size(), b.getLoc()));
  create(b, "return", {}, body(nd::tensorsOf(b, block->getArguments())).value());
}

Tensor make(StringRef name, const Spec &result, const Tensors &operands, Attributes attributes,
            Body body) {
  ImplicitLocOpBuilder &b = operands[0].builder();
  Operation *op = create(b, name, nd::typeOf(b.getContext(), result), nd::valuesOf(operands),
                         attributes, body ? 1 : 0);
  if (body)
    define(b, op->getRegion(0),
           SmallVector<Type>(2, nd::typeOf(b.getContext(), Spec{{}, operands[0].dtype()})), body);
  return {b, op->getResult(0)};
}

Tensor make(StringRef name, const Tensors &operands) {
  return make(name, nd::specOf(operands.back().value()), operands);
}

Value constant(ImplicitLocOpBuilder &b, const Spec &spec, StringRef bytes) {
  // Versions of MLIR print many bools differently.
  if (spec.dtype == bool_)
    return make("convert", spec, {{b, constant(b, {spec.shape, uint8}, bytes)}}).value();
  const RankedTensorType type = nd::typeOf(b.getContext(), spec);
  const auto value = DenseElementsAttr::getFromRawBuffer(type, {bytes.data(), bytes.size()});
  return create(b, "constant", type, {}, {{"value", value}})->getResult(0);
}

} // namespace tnp::hlo
