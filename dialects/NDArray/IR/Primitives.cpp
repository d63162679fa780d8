// Creates the op of a primitive, and verifies it by that primitive's type rule.
#include "NDArray/IR/NDArray.h"
#include "tnp/error.h"

using namespace mlir;

namespace tnp::nd {

Shape windowOf(Value windows, Value array) {
  // An op that is yet to be verified may have too few axes.
  const Shape shape = shapeOf(windows);
  return core::takeBack(shape, std::min(shape.size(), shapeOf(array).size()));
}

core::Gather gatherOf(ScatterOp op) {
  return {dimsOf(op.getAxes()), windowOf(op.getUpdates(), op), op.getUnique()};
}

std::optional<Extent> extentIn(Value value) {
  if (auto constant = value.getDefiningOp<ConstantOp>())
    return scalarOf(constant.getValue()).as<int64_t>();
  if (auto broadcast = value.getDefiningOp<BroadcastOp>())
    return extentIn(broadcast.getInput());
  auto extent = value.getDefiningOp<ExtentOp>();
  return extent ? std::optional(extent.getExtent()) : std::nullopt;
}

bool isZero(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  return constant && !scalarOf(constant.getValue()).as<bool>();
}

static Type inferType(MLIRContext *context, const core::Primitive &primitive, ValueRange operands) {
  const auto specs = llvm::map_to_vector<3>(operands, specOf);
  return typeOf(context,
                core::inferSpec(primitive, llvm::to_vector(llvm::make_pointer_range(specs))));
}

Value createOp(ImplicitLocOpBuilder &builder, const core::Primitive &primitive,
               ValueRange operands) {
  const Type type = inferType(builder.getContext(), primitive, operands);
  const StringRef mnemonic = core::nameOf(primitive);
  SmallString<32> name({NDArrayDialect::getDialectNamespace(), ".", mnemonic});
  // The op is complete before it is inserted, since a rewriter's listener then sees it.
  Operation *op = Operation::create(OperationState(builder.getLoc(), name, operands, type));
  cast<PrimitiveOp>(op).setPrimitive(primitive);
  return builder.insert(op)->getResult(0);
}

LogicalResult verifyTypeRule(Operation *op) {
  const core::Primitive primitive = cast<PrimitiveOp>(op).getPrimitive();
  try {
    for (Value operand : op->getOperands())
      core::checkSpec(core::nameOf(primitive), specOf(operand));
    const Type expected = inferType(op->getContext(), primitive, op->getOperands());
    if (expected != op->getResult(0).getType())
      return op->emitOpError("must have the result type ") << expected;
    return success();
  } catch (const Error &error) {
    return op->emitOpError(StringRef(error.what()).split(": ").second);
  }
}

} // namespace tnp::nd
