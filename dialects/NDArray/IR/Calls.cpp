// The call's attributes in both directions, its verifier and its effects.
#include "NDArray/IR/Calls.h"

#include "NDArray/IR/Attributes.h"

#include "llvm/Support/JSON.h"

using namespace mlir;

namespace tnp::nd {

DictionaryAttr dictionaryOf(MLIRContext *context, const core::CallAttributes &attributes) {
  Builder b(context);
  const auto convert =
      llvm::makeVisitor([&](bool flag) -> Attribute { return b.getBoolAttr(flag); },
                        [&](int64_t integer) -> Attribute { return b.getI64IntegerAttr(integer); },
                        [&](double number) -> Attribute { return b.getF64FloatAttr(number); },
                        [&](const std::string &text) -> Attribute { return b.getStringAttr(text); },
                        [&](const core::Dims &list) -> Attribute {
                          if (list.is_static())
                            return b.getDenseI64ArrayAttr(list);
                          return ExtentsAttr::get(context, list);
                        });
  NamedAttrList list;
  for (const auto &[key, value] : attributes)
    list.append(key, std::visit(convert, value));
  return list.empty() ? nullptr : list.getDictionary(context);
}

static core::CallAttribute valueOf(NamedAttribute named) {
  const Attribute value = named.getValue();
  if (const auto flag = dyn_cast<BoolAttr>(value))
    return flag.getValue();
  if (const auto integer = dyn_cast<IntegerAttr>(value);
      integer && integer.getType().isSignlessInteger(64))
    return integer.getInt();
  if (const auto number = dyn_cast<FloatAttr>(value); number && number.getType().isF64())
    return number.getValueAsDouble();
  // A compiled module keeps its calls' attributes as JSON, which has no other strings.
  if (const auto text = dyn_cast<StringAttr>(value); text && llvm::json::isUTF8(text.getValue()))
    return text.str();
  if (const auto list = dyn_cast<DenseI64ArrayAttr>(value))
    return dimsOf(list.asArrayRef());
  if (const auto extents = dyn_cast<ExtentsAttr>(value))
    return extents.getValue();
  core::fail<ValueError>("call: the attribute ", named.getName().str(),
                         " must be a bool, an i64, an f64, a string in UTF-8 or an array<i64>");
}

core::Call callOf(StringRef target, DictionaryAttr attributes, bool hasEffect) {
  core::Call call(target);
  call.hasEffect |= hasEffect;
  if (attributes)
    for (const NamedAttribute named : attributes)
      call.attributes.emplace(named.getName().str(), valueOf(named));
  return call;
}

core::Call callOf(CallOp op) {
  return callOf(op.getTarget(), op.getTargetAttributesAttr(), op.getEffect());
}

static std::vector<Spec> specsOf(ValueRange values) {
  std::vector<Spec> specs;
  for (const Value value : values)
    specs.push_back(specOf(value));
  return specs;
}

core::CallSite siteOf(CallOp op) { return {callOf(op), specsOf(op.getInputs())}; }

static SmallVector<Type> resultTypesOf(MLIRContext *context, const core::CallSite &site) {
  return llvm::map_to_vector(site.results,
                             [&](const Spec &spec) -> Type { return typeOf(context, spec); });
}

Tensors createCall(ImplicitLocOpBuilder &b, const core::Call &call, ArrayRef<Tensor> operands) {
  const SmallVector<Value> inputs = valuesOf(operands);
  auto op = CallOp::create(b, resultTypesOf(b.getContext(), {call, specsOf(inputs)}), call.name(),
                           inputs, dictionaryOf(b.getContext(), call.attributes), call.hasEffect);
  return tensorsOf(b, op.getResults());
}

LogicalResult CallOp::verify() {
  try {
    const core::CallSite site = siteOf(*this);
    if (site.call.hasEffect && !getEffect())
      return emitOpError("needs `effect`, since its target has one");
    if (const SmallVector<Type> expected = resultTypesOf(getContext(), site);
        !llvm::equal(expected, getResultTypes()))
      return emitOpError("must have the result types (") << expected << ")";
    return success();
  } catch (const Error &error) {
    return emitOpError(error.what());
  }
}

void CallOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  // A write to no value in particular keeps the op alive, and in order with all other effects.
  if (getEffect())
    effects.emplace_back(MemoryEffects::Write::get());
}

static const core::CallTraits &traitsOf(CallOp op) {
  return core::Call(op.getTarget()).target->traits;
}

Speculation::Speculatability CallOp::getSpeculatability() {
  return getEffect() || traitsOf(*this).mayFail ? Speculation::NotSpeculatable
                                                : Speculation::Speculatable;
}

static bool anyCall(Operation *op, function_ref<bool(CallOp)> holds) {
  const auto visit = [&](CallOp call) {
    return holds(call) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}

bool hasForeignEffect(Operation *op) {
  return anyCall(op, [](CallOp call) { return call.getEffect(); });
}

bool hasRepeatedEffect(Operation *op) {
  return anyCall(op, [](CallOp call) { return call.getEffect() && !isObserver(call); });
}

bool hasFallibleCall(Operation *op) {
  return anyCall(op, [](CallOp call) { return traitsOf(call).mayFail; });
}

bool isObserver(Operation *op) { return isa<CallOp>(op) && traitsOf(cast<CallOp>(op)).isObserver; }

} // namespace tnp::nd
