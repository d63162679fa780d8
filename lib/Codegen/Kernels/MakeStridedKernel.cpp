// Makes a function one kernel, which takes its extents and strides from its buffers.
#include "Codegen/Kernels/ExpandExtents.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Passes.h"
#include "Kernel/Fusible.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <map>

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_MAKESTRIDEDKERNELPASS
#include "Codegen/Passes.h.inc"

/// Inside a kernel, an extent needs no values of symbols.
static void dropSymbolArguments(func::FuncOp function) {
  function.walk([](kernel::ExtentOp extent) { extent.getSymbolsMutable().clear(); });
  BitVector symbols(function.getNumArguments());
  symbols.set(arrayArgumentsOf(function).size(), symbols.size());
  std::ignore = function.eraseArguments(symbols);
}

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

/// Makes each run-time size that of an axis of a buffer.
static LogicalResult readSizesOffBuffers(kernel::DispatchOp kernel) {
  Block &body = *kernel.getBody();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op))
      op.erase();
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
  std::map<Extent, Value, core::ExpressionOrder> sizes;
  for (const Value tensor : body.getArguments())
    for (auto [axis, extent] : llvm::enumerate(extentsOf(tensor).extents()))
      if (!extent.is_static() && !sizes.contains(extent))
        sizes[extent] = tensor::DimOp::create(b, tensor, static_cast<int64_t>(axis));

  const auto replace = [&](kernel::ExtentOp op) -> WalkResult {
    const auto size = sizes.find(op.getExtent());
    if (size == sizes.end())
      return op.emitOpError("must be the extent of an argument or a result");
    if (!llvm::all_of(op->getUsers(), llvm::IsaPred<tensor::EmptyOp>))
      return op.emitOpError("must serve only as the size of a new tensor");
    IRRewriter(op).replaceOp(op, size->second);
    return WalkResult::advance();
  };
  return failure(body.walk(replace).wasInterrupted());
}

namespace {
struct MakeStridedKernelPass : impl::MakeStridedKernelPassBase<MakeStridedKernelPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyOnTensors(function)))
      return signalPassFailure();
    dropSymbolArguments(function);
    if (failed(readSizesOffBuffers(wrapInDispatch(function))))
      return signalPassFailure();
    // No estimate suits all launches, so the schedule is chosen without one.
    dropEncodings(function);
    function.setFunctionType(
        FunctionType::get(&getContext(), function.front().getArgumentTypes(), {}));
  }
};
} // namespace
} // namespace tnp::codegen
