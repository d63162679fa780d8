// Moves the kernels that Fusion.cpp plans into `kernel.dispatch` ops.
#include "Codegen/Fusion/Fusion.h"
#include "Codegen/Fusion/HoistKernels.h"
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Core/Assert.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_FUSEKERNELSPASS
#include "Codegen/Passes.h.inc"

static LogicalResult verifyInput(func::FuncOp function) {
  const auto visit = [&](Operation *op) -> WalkResult {
    if (isFusible(op) && failed(kernel::verifyFusible(op)))
      return WalkResult::interrupt();
    if (kernel::takesFusedOperands(op) || isa<kernel::KernelOpInterface>(op))
      return WalkResult::skip();
    if (!isa<func::FuncOp, func::ReturnOp>(op) && !staysBetweenKernels(op))
      return op->emitOpError("cannot be part of a kernel");
    return WalkResult::advance();
  };
  return failure(failed(verifyOnTensors(function)) ||
                 function->walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}

/// The function's body and those of its loops and branches, each after those inside it.
static SmallVector<Block *> blocksToFuse(func::FuncOp function) {
  SmallVector<Block *> blocks;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (kernel::takesFusedOperands(op) || isa<kernel::KernelOpInterface>(op))
      return WalkResult::skip();
    for (Region &region : op->getRegions())
      llvm::append_range(blocks, llvm::make_pointer_range(region));
    return WalkResult::advance();
  });
  std::ranges::reverse(blocks);
  return blocks;
}

/// Whether a kernel has its own copy of `value`, which then needs no memory.
static bool isCopiedIn(Value value) {
  return isa_and_present<tensor::EmptyOp, arith::ConstantOp, kernel::ExtentOp>(
      value.getDefiningOp());
}

static void copyIn(OpBuilder &b, Operation *op, IRMapping &mapping) {
  for (const Value size : op->getOperands())
    if (isCopiedIn(size) && !mapping.contains(size))
      b.clone(*size.getDefiningOp(), mapping);
  b.clone(*op, mapping);
}

/// A dispatch of copies of the ops of `fused`, which gives `results`. They are copies since an op
/// can be in several kernels.
static kernel::DispatchOp createDispatch(const FusedKernel &fused, const Nesting &nesting,
                                         ValueRange results) {
  Operation *root = fused.stored.front();
  const Value target = nesting.originOf(root->getOpResult(0));
  // An update's target is tied, and is an input as well only if it cannot be read in place. That is
  // how the memory plan knows whether it can be overwritten.
  const Value inPlace = fused.needsOldTarget ? nullptr : target;
  const auto readBy = [&](Operation *op) {
    return llvm::filter_to_vector(
        llvm::drop_begin(nesting.valuesUsedBy(op), op == root && target ? 1 : 0),
        [&](Value value) { return value != inPlace && !kernel::symbolOf(value); });
  };
  SetVector<Value> inputs;
  SmallVector<Location> locations;
  for (Operation *op : llvm::reverse(fused.ops)) {
    locations.push_back(op->getLoc());
    for (const Value value : readBy(op))
      if (!isCopiedIn(value) && !fused.ops.contains(value.getDefiningOp()))
        inputs.insert(value);
  }

  ImplicitLocOpBuilder b(FusedLoc::get(root->getContext(), locations), root->getNextNode());
  auto dispatch = kernel::DispatchOp::create(b, results.getTypes(), inputs.getArrayRef(),
                                             target ? ValueRange(target) : ValueRange(), nullptr);
  Block &body = addBody(dispatch, dispatch.getOperandTypes());
  b.setInsertionPointToEnd(&body);
  IRMapping mapping;
  mapping.map(inputs, body.getArguments());
  if (inPlace)
    mapping.map(inPlace, body.getArguments().back());
  for (Operation *op : llvm::reverse(fused.ops)) {
    for (const Value value : readBy(op))
      if (!mapping.contains(value))
        copyIn(b, value.getDefiningOp(), mapping);
    Operation *copy = b.clone(*op, mapping);
    if (op == root && target)
      copy->setOperand(0, body.getArguments().back());
  }
  kernel::YieldOp::create(
      b, llvm::map_to_vector(results, [&](Value result) { return mapping.lookup(result); }));
  kernel::captureSymbols(dispatch);
  return dispatch;
}

static void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
}

static void fuse(Block &block, const Nesting &nesting, bool forGpu) {
  SmallVector<std::pair<Value, Value>> replacements;
  const std::vector<FusedKernel> kernels = planKernels(block, nesting, forGpu);
  for (const FusedKernel &fused : llvm::reverse(kernels)) {
    SmallVector<Value> results;
    for (Operation *op : llvm::reverse(fused.stored))
      llvm::copy_if(op->getResults(), std::back_inserter(results),
                    [](Value result) { return !result.use_empty(); });
    const ValueRange stored = createDispatch(fused, nesting, results).getResults();
    for (auto [original, result] : llvm::zip_equal(results, stored))
      replacements.emplace_back(original, result);
  }

  // The original ops keep each other as operands, so that all of them die together.
  for (auto [original, stored] : replacements)
    original.replaceUsesWithIf(stored, [&](OpOperand &use) {
      return !kernel::takesFusedOperands(block.findAncestorOpInBlock(*use.getOwner()));
    });
  eraseDeadOps(block);
  TNP_ASSERT(llvm::none_of(llvm::make_pointer_range(block), kernel::takesFusedOperands),
             "every op that computes elements has gone into a kernel");
}

namespace {
struct FuseKernelsPass : impl::FuseKernelsPassBase<FuseKernelsPass> {
  using FuseKernelsPassBase::FuseKernelsPassBase;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyInput(function)))
      return signalPassFailure();
    // A gather leaves behind the views that it reads through.
    for (Block *block : blocksToFuse(function))
      eraseDeadOps(*block);
    const Nesting nesting(function);
    for (Block *block : blocksToFuse(function))
      fuse(*block, nesting, forGpu);
    hoistInvariantKernels(function);
  }
};
} // namespace
} // namespace tnp::codegen
