// Moves the kernels that Fusion.cpp plans into functions of their own.
#include "Codegen/Kernels/Fusion.h"
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_FUSEKERNELSPASS
#include "Codegen/Passes.h.inc"

static LogicalResult verifyHost(func::FuncOp function) {
  if (failed(verifyOnTensors(function)))
    return failure();
  for (Operation &op : function.front().without_terminator()) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
      if (failed(verifyFusible(structured)))
        return failure();
    } else if (!isa<tensor::EmptyOp, tensor::CollapseShapeOp, arith::ConstantOp>(op)) {
      return op.emitOpError("cannot be part of a kernel");
    }
  }
  return success();
}

/// Each result needs a buffer of its own, so an argument or a repeated value is copied.
static void copySharedResults(Operation *terminator) {
  ImplicitLocOpBuilder b(terminator->getLoc(), terminator);
  DenseSet<Value> returned;
  for (OpOperand &result : terminator->getOpOperands()) {
    const Value stored = ownerOf(result.get());
    auto type = cast<RankedTensorType>(result.get().getType());
    if (type.getNumElements() == 0 || (stored.getDefiningOp() && returned.insert(stored).second))
      continue;
    const Value empty = tensor::EmptyOp::create(b, type.getShape(), type.getElementType());
    const SmallVector maps(2, b.getMultiDimIdentityMap(type.getRank()));
    const SmallVector iterators(type.getRank(), utils::IteratorType::parallel);
    const auto body = [](OpBuilder &nested, Location location, ValueRange in) {
      linalg::YieldOp::create(nested, location, in.front());
    };
    result.set(linalg::GenericOp::create(b, type, result.get(), empty, maps, iterators, body)
                   .getResult(0));
  }
}

/// Copies `kernel` into the empty `function`, and returns a call that stands for it.
static func::CallOp outline(const FusedKernel &kernel, func::FuncOp function, ValueRange results) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), function.addEntryBlock());
  IRMapping mapping;
  SmallVector<Value> arguments;
  const auto bringIn = [&](Value value) {
    if (mapping.contains(value))
      return;
    if (isa_and_present<tensor::EmptyOp, arith::ConstantOp>(value.getDefiningOp())) {
      b.clone(*value.getDefiningOp(), mapping);
    } else {
      mapping.map(value, function.front().addArgument(value.getType(), value.getLoc()));
      arguments.push_back(value);
    }
  };
  for (Operation *op : llvm::reverse(kernel.ops)) {
    llvm::for_each(op->getOperands(), bringIn);
    visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) { bringIn(use->get()); });
    b.clone(*op, mapping);
  }
  func::ReturnOp::create(
      b, llvm::map_to_vector(results, [&](Value result) { return mapping.lookup(result); }));
  function.setFunctionType(b.getFunctionType(ValueRange(arguments), results));

  b.setInsertionPointAfter(kernel.stored.front());
  return func::CallOp::create(b, function, arguments);
}

static void fuse(func::FuncOp host, SymbolTable &symbols) {
  copySharedResults(host.front().getTerminator());
  const std::vector<FusedKernel> kernels = planKernels(host.front());
  SmallVector<std::pair<Value, Value>> replacements;
  OpBuilder b(host.getContext());
  for (auto [number, kernel] : llvm::enumerate(llvm::reverse(kernels))) {
    auto function =
        func::FuncOp::create(b, kernel.stored.front()->getLoc(), ("kernel" + Twine(number)).str(),
                             b.getFunctionType({}, {}));
    function.setPrivate();
    function->setAttr(kKernelAttribute, b.getUnitAttr());
    symbols.insert(function);

    SmallVector<Value> results;
    for (Operation *op : llvm::reverse(kernel.stored))
      llvm::copy_if(op->getResults(), std::back_inserter(results),
                    [](Value result) { return !result.use_empty(); });
    for (auto pair : llvm::zip_equal(results, outline(kernel, function, results).getResults()))
      replacements.emplace_back(std::get<0>(pair), std::get<1>(pair));
  }

  for (auto [original, stored] : replacements)
    original.replaceUsesWithIf(stored, [](OpOperand &use) {
      return isa<func::CallOp, func::ReturnOp, tensor::CollapseShapeOp>(use.getOwner());
    });
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(host.front())))
    if (isOpTriviallyDead(&op))
      op.erase();
}

namespace {
struct FuseKernelsPass : impl::FuseKernelsPassBase<FuseKernelsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (isKernel(function))
        continue;
      if (failed(verifyHost(function)))
        return signalPassFailure();
      fuse(function, symbols);
    }
  }
};
} // namespace
} // namespace tnp::codegen
