// Defines the dialect, and the constraints and the memory effects of its ops.
#include "RuntimeCalls/RuntimeCalls.h"

#include "Core/DTypes.h"

#include "RuntimeCalls/Dialect.cpp.inc"
#include "RuntimeCalls/Enums.cpp.inc"

#define GET_OP_CLASSES
#include "RuntimeCalls/Ops.cpp.inc"

using namespace mlir;

namespace tnp::rt {

// Generated code stores the number of a `raise`'s error, and the runtime reads it as its own enum.
static_assert(static_cast<ErrorKind>(abi::ErrorKind::Value) == ErrorKind::value_error &&
              static_cast<ErrorKind>(abi::ErrorKind::Index) == ErrorKind::index_error &&
              static_cast<ErrorKind>(abi::ErrorKind::Overflow) == ErrorKind::overflow_error &&
              static_cast<ErrorKind>(abi::ErrorKind::LinAlg) == ErrorKind::linalg_error);

void RuntimeDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "RuntimeCalls/Ops.cpp.inc"
      >();
}

static std::optional<DType> dtypeNamed(Attribute text) {
  return core::dtypeNamed(cast<StringAttr>(text).getValue());
}

/// In the order of `dtypes`. A call has outputs or results, and never both.
static SmallVector<ShapedType> arrayTypesOf(CallOp op) {
  SmallVector<Type> types(op.getOperandTypes());
  llvm::append_range(types, op.getResultTypes());
  return llvm::map_to_vector(types, llvm::CastTo<ShapedType>);
}

LogicalResult CallOp::verify() {
  const SmallVector<ShapedType> types = arrayTypesOf(*this);
  if (!llvm::all_of(types, llvm::IsaPred<TensorType>) &&
      !llvm::all_of(types, llvm::IsaPred<MemRefType>))
    return emitOpError("must be on tensors alone, or on buffers alone");
  if (getDtypes().size() != types.size())
    return emitOpError("needs a dtype for each input and each result");
  for (auto [text, type] : llvm::zip_equal(getDtypes(), types)) {
    const std::optional<DType> dtype = dtypeNamed(text);
    if (!dtype)
      return emitOpError("has the unknown dtype ") << text;
    const Type element = type.getElementType();
    if (!element.isIntOrFloat() ||
        std::cmp_not_equal(element.getIntOrFloatBitWidth(), 8 * itemsize(*dtype)))
      return emitOpError("cannot store ") << text << " as " << element;
  }
  return success();
}

std::vector<Spec> CallOp::getSpecs() {
  std::vector<Spec> specs;
  for (auto [text, type] : llvm::zip_equal(getDtypes(), arrayTypesOf(*this)))
    specs.push_back({{type.getShape().begin(), type.getShape().end()}, dtypeNamed(text).value()});
  return specs;
}

CallOp CallOp::createOnBuffers(ImplicitLocOpBuilder &builder, ValueRange inputs,
                               ValueRange outputs) {
  return create(builder, TypeRange(), getTargetAttr(), inputs, outputs, getTargetAttributesAttr(),
                getDtypes(), getEffectAttr());
}

void CallOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  // A write to no value in particular keeps the op alive, and in order with all other effects.
  if (getEffect())
    effects.emplace_back(MemoryEffects::Write::get());
  for (OpOperand &input : getInputsMutable())
    if (isa<MemRefType>(input.get().getType()))
      effects.emplace_back(MemoryEffects::Read::get(), &input);
  for (OpOperand &output : getOutputsMutable())
    effects.emplace_back(MemoryEffects::Write::get(), &output);
}

Speculation::Speculatability CallOp::getSpeculatability() {
  return isMemoryEffectFree(*this) ? Speculation::Speculatable : Speculation::NotSpeculatable;
}

LogicalResult RaiseOp::verify() {
  if (getShown().size() > abi::kMaxShownExtents)
    return emitOpError("can show at most ") << abi::kMaxShownExtents << " values";
  return success();
}

LogicalResult AllocateResultOp::verify() {
  if (std::cmp_not_equal(getSizes().size(), getType().getNumDynamicDims()))
    return emitOpError("needs a size for each dynamic axis");
  return success();
}

} // namespace tnp::rt
