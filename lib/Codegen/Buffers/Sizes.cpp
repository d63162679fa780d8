// Makes buffers that carry their extents, and multiplies extents without overflow.
#include "Codegen/Buffers/Sizes.h"

#include "Core/Abi.h"
#include "Core/Assert.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Types.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tnp::codegen {

Shape extentsOfBuffer(Value buffer) {
  const auto type = cast<MemRefType>(buffer.getType());
  if (type.hasStaticShape())
    return nd::dimsOf(type.getShape());
  if (auto choice = buffer.getDefiningOp<arith::SelectOp>())
    return extentsOfBuffer(choice.getTrueValue());
  const auto argument = dyn_cast<BlockArgument>(buffer);
  const Attribute extents = argument ? cast<func::FuncOp>(argument.getOwner()->getParentOp())
                                           .getArgAttr(argument.getArgNumber(), kExtentsAttribute)
                                     : buffer.getDefiningOp()->getAttr(kExtentsAttribute);
  TNP_ASSERT(extents, "the memory plan notes the extents of each buffer that has a `?`");
  return cast<nd::ExtentsAttr>(extents).getValue();
}

Value withExtents(Operation *op, const Shape &shape) {
  if (!shape.is_static())
    op->setAttr(kExtentsAttribute, nd::ExtentsAttr::get(op->getContext(), shape));
  return op->getResult(0);
}

static MemRefType typeFor(const Shape &shape, Type element) {
  return MemRefType::get(nd::tensorType(shape, element).getShape(), element);
}

Value createView(ImplicitLocOpBuilder &b, Value memory, int64_t offset, const Shape &shape,
                 Type element) {
  const Value start = arith::ConstantIndexOp::create(b, offset);
  const SmallVector<Value> sizes = decomposeMixedValues(kernel::materializeMixed(b, shape)).second;
  return withExtents(memref::ViewOp::create(b, typeFor(shape, element), memory, start, sizes),
                     shape);
}

Value reshaped(ImplicitLocOpBuilder &b, Value buffer, const Shape &shape) {
  if (core::areIdentical(extentsOfBuffer(buffer), shape))
    return buffer;
  const MemRefType type = typeFor(shape, cast<MemRefType>(buffer.getType()).getElementType());
  const auto sizes = kernel::materializeMixed(b, shape);
  const auto strides = kernel::materializeMixed(b, core::denseStrides(shape));
  return withExtents(
      memref::ReinterpretCastOp::create(b, type, buffer, b.getIndexAttr(0), sizes, strides), shape);
}

/// `extent` as a float, in which its terms are multiplied out. So it is rounded, but cannot wrap.
static Value approximate(ImplicitLocOpBuilder &b, Extent extent,
                         function_ref<Value(Extent)> valueOf) {
  const auto asFloat = [&](Extent exact) -> Value {
    return arith::SIToFPOp::create(b, b.getF64Type(), valueOf(exact));
  };
  if (core::rangeOf(extent).highest < abi::kUnattainableBytes)
    return asFloat(extent);
  Value sum = asFloat(core::constantOf(extent));
  for (const core::Term &term : core::termsOf(extent)) {
    Value product = asFloat(term.coefficient);
    for (const core::Atom *factor : term.factors)
      product = arith::MulFOp::create(b, product, asFloat(core::extentOf(*factor)));
    sum = arith::AddFOp::create(b, sum, product);
  }
  return sum;
}

Value saturatedProduct(ImplicitLocOpBuilder &b, const Shape &factors,
                       function_ref<Value(Extent)> valueOf) {
  constexpr auto kLimit = static_cast<double>(abi::kUnattainableBytes);
  Value product;
  double highest = 1;
  for (const Extent factor : factors.extents()) {
    const Value value = valueOf(factor);
    product = product ? arith::MulIOp::create(b, product, value) : value;
    highest *= static_cast<double>(core::rangeOf(factor).highest);
  }
  if (highest < kLimit)
    return product;

  Value rounded;
  for (const Extent factor : factors.extents()) {
    const Value value = approximate(b, factor, valueOf);
    rounded = rounded ? arith::MulFOp::create(b, rounded, value) : value;
  }
  const Value limit = arith::ConstantOp::create(b, b.getF64FloatAttr(kLimit));
  const Value fits = arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, rounded, limit);
  return arith::SelectOp::create(b, fits, product, valueOf(abi::kUnattainableBytes));
}

Value saturatedProduct(ImplicitLocOpBuilder &b, const Shape &factors) {
  return saturatedProduct(b, factors,
                          [&](Extent extent) { return kernel::materialize(b, extent); });
}

} // namespace tnp::codegen
