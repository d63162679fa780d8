// Converts between tnp's dtypes, specs and scalars and MLIR's types and attributes.
#include "NDArray/IR/Types.h"

#include "Core/Assert.h"
#include "Core/DTypes.h"
#include "NDArray/IR/Attributes.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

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
  case core::Kind::Complex:
    return ComplexType::get(typeOf(context, core::realOf(dtype)));
  case core::Kind::Float:
    break;
  }
  Builder b(context);
  return dtype == bfloat16 ? b.getBF16Type()
         : bits == 16      ? b.getF16Type()
         : bits == 32      ? b.getF32Type()
                           : b.getF64Type();
}

RankedTensorType typeOf(MLIRContext *context, const Spec &spec) {
  return tensorType(spec.shape, typeOf(context, spec.dtype));
}

/// What a builtin type shows of `shape`: its numbers, and `?` for the rest.
static SmallVector<int64_t> sizesOf(const Shape &shape) {
  SmallVector<int64_t> sizes;
  for (const Extent extent : shape.extents())
    sizes.push_back(core::staticValueOf(extent).value_or(ShapedType::kDynamic));
  return sizes;
}

RankedTensorType tensorType(const Shape &shape, Type elementType) {
  if (shape.is_static())
    return RankedTensorType::get(shape, elementType);
  return RankedTensorType::get(sizesOf(shape), elementType,
                               ExtentsAttr::get(elementType.getContext(), shape));
}

bool hasExtents(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.hasStaticShape())
    return tensor && !tensor.getEncoding();
  auto extents = dyn_cast_if_present<ExtentsAttr>(tensor.getEncoding());
  return extents && !extents.getValue().is_static() &&
         llvm::equal(sizesOf(extents.getValue()), tensor.getShape());
}

Shape shapeOf(Type type) {
  auto shaped = cast<ShapedType>(type);
  if (shaped.hasStaticShape())
    return dimsOf(shaped.getShape());
  TNP_ASSERT(hasExtents(type), "a type that is not static has its extents as its encoding");
  return cast<ExtentsAttr>(cast<RankedTensorType>(type).getEncoding()).getValue();
}

static const core::DTypeInfo *findDType(Type elementType) {
  return llvm::find_if(core::kDTypes, [&](const core::DTypeInfo &info) {
    return typeOf(elementType.getContext(), info.dtype) == elementType;
  });
}

bool isArrayType(Type type) {
  return hasExtents(type) &&
         findDType(cast<RankedTensorType>(type).getElementType()) != core::kDTypes.end();
}

DType dtypeOf(Type elementType) {
  const core::DTypeInfo *info = findDType(elementType);
  TNP_ASSERT(info != core::kDTypes.end(), "an element type is one of NumPy's dtypes");
  return info->dtype;
}

Spec specOf(Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return {shapeOf(type), dtypeOf(type.getElementType())};
}

TypedAttr attributeOf(MLIRContext *context, Scalar value, DType dtype) {
  const Type type = typeOf(context, dtype);
  value = core::convertScalar(value, dtype);
  if (core::isComplex(dtype))
    return complex::NumberAttr::get(cast<ComplexType>(type), value.as<double>(),
                                    value.as<std::complex<double>>().imag());
  if (core::isFloat(dtype))
    return FloatAttr::get(type, value.as<double>());
  return IntegerAttr::get(type, value.as<int64_t>());
}

Scalar scalarOf(Attribute attribute) {
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return real.getValueAsDouble();
  if (auto truth = dyn_cast<BoolAttr>(attribute))
    return truth.getValue();
  if (auto number = dyn_cast<complex::NumberAttr>(attribute))
    return std::complex(number.getReal().convertToDouble(), number.getImag().convertToDouble());
  auto integer = cast<IntegerAttr>(attribute);
  return integer.getType().isUnsignedInteger() ? Scalar(integer.getUInt()) : integer.getInt();
}

} // namespace tnp::nd
