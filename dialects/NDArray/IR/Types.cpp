// Converts between tnp's dtypes, specs and scalars and MLIR's types and attributes.
#include "NDArray/IR/Types.h"

#include "Core/DTypes.h"

using namespace mlir;

namespace tnp::nd {

Type typeOf(MLIRContext *context, DType dtype) {
  const unsigned bits = 8 * core::infoOf(dtype).bytes;
  switch (core::kindOf(dtype)) {
  case core::Kind::Bool:
    return IntegerType::get(context, 1);
  case core::Kind::Unsigned:
    return IntegerType::get(context, bits, IntegerType::Unsigned);
  case core::Kind::Signed:
    return IntegerType::get(context, bits);
  case core::Kind::Float:
    break;
  }
  return dtype == float32 ? Type(Float32Type::get(context)) : Float64Type::get(context);
}

RankedTensorType typeOf(MLIRContext *context, const Spec &spec) {
  return RankedTensorType::get(spec.shape, typeOf(context, spec.dtype));
}

static const core::DTypeInfo *findDType(Type elementType) {
  return llvm::find_if(core::kDTypes, [&](const core::DTypeInfo &info) {
    return typeOf(elementType.getContext(), info.dtype) == elementType;
  });
}

bool isArrayType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && !tensor.getEncoding() &&
         findDType(tensor.getElementType()) != core::kDTypes.end();
}

DType dtypeOf(Type elementType) { return findDType(elementType)->dtype; }

Spec specOf(Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return {dimsOf(type.getShape()), dtypeOf(type.getElementType())};
}

TypedAttr attributeOf(MLIRContext *context, Scalar value, DType dtype) {
  const Type type = typeOf(context, dtype);
  value = core::convertScalar(value, dtype);
  if (core::isFloat(dtype))
    return FloatAttr::get(type, value.as<double>());
  return IntegerAttr::get(type, value.as<int64_t>());
}

Scalar scalarOf(Attribute attribute) {
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return real.getValueAsDouble();
  if (auto truth = dyn_cast<BoolAttr>(attribute))
    return truth.getValue();
  return cast<IntegerAttr>(attribute).getType().isUnsignedInteger()
             ? static_cast<int64_t>(cast<IntegerAttr>(attribute).getUInt())
             : cast<IntegerAttr>(attribute).getInt();
}

} // namespace tnp::nd
