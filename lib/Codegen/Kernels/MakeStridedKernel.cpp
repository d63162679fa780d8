// Generalizes a function of placeholder extents into a kernel for all extents and strides.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Kernel/Fusible.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_MAKESTRIDEDKERNELPASS
#include "Codegen/Passes.h.inc"

/// Makes the body of `function` that of one dispatch, from its arguments to further ones.
static kernel::DispatchOp wrapInDispatch(func::FuncOp function) {
  Block &old = function.front(), &entry = function.getBody().emplaceBlock();
  const size_t inputs = old.getNumArguments();
  for (const BlockArgument argument : old.getArguments())
    entry.addArgument(
        bufferType(argument.getType(), function.getArgAttrOfType<StridedLayoutAttr>(
                                           argument.getArgNumber(), kStridesAttribute)),
        argument.getLoc());
  for (auto [position, type] : llvm::enumerate(function.getResultTypes())) {
    const auto layout =
        function.getResultAttrOfType<StridedLayoutAttr>(position, kStridesAttribute);
    entry.addArgument(bufferType(type, layout), function.getLoc());
    // The body takes the outputs too, since some extents are theirs alone.
    const Value output = old.addArgument(type, function.getLoc());
    // Whoever launches an update has put its target there.
    Operation *op = old.getTerminator()->getOperand(position).getDefiningOp();
    if (auto update = dyn_cast_if_present<DestinationStyleOpInterface>(op);
        update && !kernel::isFusible(op))
      update.setDpsInitOperand(0, output);
  }
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();

  auto b = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &entry);
  auto dispatch =
      kernel::DispatchOp::create(b, TypeRange(), entry.getArguments().take_front(inputs),
                                 entry.getArguments().drop_front(inputs), nullptr);
  func::ReturnOp::create(b);
  old.moveBefore(&dispatch.getRegion().emplaceBlock());
  dispatch.getRegion().back().erase();
  IRRewriter(old.getTerminator())
      .replaceOpWithNewOp<kernel::YieldOp>(old.getTerminator(), old.getTerminator()->getOperands());
  return dispatch;
}

static void forgetExtents(Value value) {
  if (auto type = dyn_cast<ShapedType>(value.getType()))
    value.setType(type.clone(llvm::map_to_vector(
        type.getShape(), [](int64_t extent) { return extent == 1 ? 1 : ShapedType::kDynamic; })));
}

static LogicalResult generalize(kernel::DispatchOp kernel) {
  Block &body = *kernel.getBody();
  for (auto op : body.getOps<linalg::LinalgOp>())
    for (AffineMap map : op.getIndexingMapsArray())
      if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
        return op.emitOpError("has an index that holds for one extent only");
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
  DenseMap<int64_t, Value> extents;
  for (Value tensor : body.getArguments())
    for (auto [axis, placeholder] : llvm::enumerate(cast<ShapedType>(tensor.getType()).getShape()))
      if (placeholder != 1 && !extents.contains(placeholder))
        extents[placeholder] = tensor::DimOp::create(b, tensor, static_cast<int64_t>(axis));

  for (auto empty : body.getOps<tensor::EmptyOp>()) {
    for (int64_t placeholder : empty.getType().getShape()) {
      if (placeholder == 1)
        continue;
      if (!extents.contains(placeholder))
        return empty.emitOpError("has an extent that no argument or result has: ") << placeholder;
      empty.getDynamicSizesMutable().append(extents[placeholder]);
    }
  }

  llvm::for_each(kernel.getOperands(), forgetExtents);
  llvm::for_each(body.getArguments(), forgetExtents);
  for (Operation &op : body)
    llvm::for_each(op.getResults(), forgetExtents);
  return success();
}

namespace {
struct MakeStridedKernelPass : impl::MakeStridedKernelPassBase<MakeStridedKernelPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyOnTensors(function)) || failed(generalize(wrapInDispatch(function))))
      return signalPassFailure();
    function.setFunctionType(
        FunctionType::get(&getContext(), function.front().getArgumentTypes(), {}));
  }
};
} // namespace
} // namespace tnp::codegen
