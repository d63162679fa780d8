// Turns a function's arguments and results into buffers.
#include "Codegen/Buffers/Signature.h"

#include "Codegen/Buffers/Sizes.h"
#include "Codegen/Buffers/Storage.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Core/Bounds.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Programs.h"
#include "NDArray/IR/Types.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tnp::codegen {

Signature::Signature(func::FuncOp function, ArrayRef<Value> tied, bool standalone)
    : results(function.getResultTypes()) {
  Builder b(function);
  if (!nd::tiesOf(function).empty())
    function->setAttr(kWritesArgumentsAttribute, b.getUnitAttr());
  Block &old = function.front(), &body = function.getBody().emplaceBlock();
  body.moveBefore(&old);

  SmallVector<DictionaryAttr> attributes;
  const auto add = [&](Type type, Location location, StringRef name, Attribute value) {
    attributes.push_back(value ? b.getDictionaryAttr(b.getNamedAttr(name, value)) : nullptr);
    return body.addArgument(type, location);
  };
  const auto addBuffer = [&](const Shape &shape, Type element, Location location) {
    const RankedTensorType tensor = nd::tensorType(shape, element);
    return add(bufferType(tensor), location, kExtentsAttribute, tensor.getEncoding());
  };
  for (const BlockArgument argument : old.getArguments())
    if (isa<TensorType>(argument.getType()))
      addBuffer(extentsOf(argument), getElementTypeOrSelf(argument), argument.getLoc());
    else
      add(argument.getType(), argument.getLoc(), kernel::kSymbolAttribute,
          function.getArgAttr(argument.getArgNumber(), kernel::kSymbolAttribute));

  for (auto [result, argument] : llvm::zip_equal(old.getTerminator()->getOperands(), tied)) {
    const Shape shape = extentsOf(result);
    const std::optional<Shape> room =
        standalone || !core::isComputed(shape) ? core::upperBoundsOf(shape) : std::nullopt;
    if (argument)
      outputs.push_back(body.getArgument(cast<BlockArgument>(argument).getArgNumber()));
    else
      outputs.push_back(room ? addBuffer(*room, getElementTypeOrSelf(result), result.getLoc())
                             : Value());
    for (const Extent extent : shape.extents())
      if (room && core::isComputed(extent))
        computed.push_back(extent);
  }
  if (!computed.empty())
    computedBuffer = addBuffer(computed.size(), b.getI64Type(), function.getLoc());
  add(MemRefType::get({0}, b.getI8Type()), function.getLoc(), kArenaAttribute, b.getUnitAttr());

  function.removeResAttrsAttr();
  function.setFunctionType(b.getFunctionType(body.getArgumentTypes(), {}));
  function.setAllArgAttrs(attributes);
}

Value Signature::output(ImplicitLocOpBuilder &b, size_t position) const {
  if (outputs[position])
    return outputs[position];
  const Shape shape = extentsOf(results[position]);
  SmallVector<Value> sizes;
  for (const Extent extent : shape.extents())
    if (!extent.is_static())
      sizes.push_back(arith::IndexCastOp::create(b, b.getIndexType(), saturatedProduct(b, extent)));
  return withExtents(
      rt::AllocateResultOp::create(b, bufferType(results[position]), position, sizes), shape);
}

void Signature::storeComputedExtents(ImplicitLocOpBuilder &b) const {
  for (auto [position, extent] : llvm::enumerate(computed.extents())) {
    const Value value = kernel::materialize(b, extent);
    const Value index = arith::ConstantIndexOp::create(b, static_cast<int64_t>(position));
    memref::StoreOp::create(b, value, computedBuffer, index);
  }
}

} // namespace tnp::codegen
