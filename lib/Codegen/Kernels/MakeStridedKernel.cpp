// Generalizes a function of placeholder extents into a kernel for all extents and strides.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_MAKESTRIDEDKERNELPASS
#include "Codegen/Passes.h.inc"

static void forgetExtents(Value value) {
  if (auto type = dyn_cast<ShapedType>(value.getType()))
    value.setType(type.clone(llvm::map_to_vector(
        type.getShape(), [](int64_t extent) { return extent == 1 ? 1 : ShapedType::kDynamic; })));
}

static LogicalResult generalize(func::FuncOp kernel) {
  Block &body = kernel.front();
  for (auto op : body.getOps<linalg::LinalgOp>())
    for (AffineMap map : op.getIndexingMapsArray())
      if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
        return op.emitOpError("has an index that holds for one extent only");
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
  DenseMap<int64_t, Value> extents;
  for (Value buffer : body.getArguments())
    for (auto [axis, placeholder] : llvm::enumerate(cast<MemRefType>(buffer.getType()).getShape()))
      if (placeholder != 1 && !extents.contains(placeholder))
        extents[placeholder] = memref::DimOp::create(b, buffer, static_cast<int64_t>(axis));

  for (auto empty : body.getOps<tensor::EmptyOp>()) {
    for (int64_t placeholder : empty.getType().getShape()) {
      if (placeholder == 1)
        continue;
      if (!extents.contains(placeholder))
        return empty.emitOpError("has an extent that no argument or result has: ") << placeholder;
      empty.getDynamicSizesMutable().append(extents[placeholder]);
    }
  }

  llvm::for_each(body.getArguments(), forgetExtents);
  for (Operation &op : body)
    llvm::for_each(op.getResults(), forgetExtents);
  kernel.setFunctionType(b.getFunctionType(body.getArgumentTypes(), {}));
  return success();
}

namespace {
struct MakeStridedKernelPass : impl::MakeStridedKernelPassBase<MakeStridedKernelPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyOnTensors(function)))
      return signalPassFailure();
    function->setAttr(kKernelAttribute, UnitAttr::get(&getContext()));
    passBuffers(function);
    if (failed(generalize(function)))
      signalPassFailure();
  }
};
} // namespace
} // namespace tnp::codegen
