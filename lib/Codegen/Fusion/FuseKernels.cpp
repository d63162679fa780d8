// Moves the kernels that Fusion.cpp plans into functions of their own.
#include "Codegen/Fusion/Fusion.h"
#include "Codegen/Fusion/HoistKernels.h"
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_FUSEKERNELSPASS
#include "Codegen/Passes.h.inc"

static LogicalResult verifyHost(func::FuncOp function) {
  const auto visit = [&](Operation *op) -> WalkResult {
    if (isFusible(op))
      return failed(verifyFusible(op)) ? WalkResult::interrupt() : WalkResult::skip();
    if (goesIntoKernel(op))
      return WalkResult::skip();
    if (!isa<func::FuncOp, func::ReturnOp>(op) && !staysInHost(op))
      return op->emitOpError("cannot be part of a kernel");
    return WalkResult::advance();
  };
  return failure(failed(verifyOnTensors(function)) ||
                 function->walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}

/// The blocks that call kernels, each after those inside it.
static SmallVector<Block *> hostBlocks(func::FuncOp function) {
  SmallVector<Block *> blocks;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (goesIntoKernel(op))
      return WalkResult::skip();
    for (Region &region : op->getRegions())
      llvm::append_range(blocks, llvm::make_pointer_range(region));
    return WalkResult::advance();
  });
  std::ranges::reverse(blocks);
  return blocks;
}

/// Copies `kernel` into the empty `function`, and returns a call that stands for it.
static func::CallOp outline(const FusedKernel &kernel, const Nesting &nesting,
                            func::FuncOp function, ValueRange results) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), function.addEntryBlock());
  IRMapping mapping;
  SmallVector<Value> arguments;
  const auto addArgument = [&](Value value) {
    arguments.push_back(value);
    return function.front().addArgument(value.getType(), value.getLoc());
  };
  // A target has an argument to itself, so that the memory plan can tell whether it is also read.
  auto scatter = dyn_cast<ordered::ScatterOp>(kernel.stored.front());
  const Value target = scatter ? addArgument(scatter.getTarget()) : Value();
  const auto bringIn = [&](Value value) {
    if (mapping.contains(value))
      return;
    if (isa_and_present<tensor::EmptyOp, arith::ConstantOp>(value.getDefiningOp()))
      b.clone(*value.getDefiningOp(), mapping);
    else
      mapping.map(value, addArgument(value));
  };
  for (Operation *op : llvm::reverse(kernel.ops)) {
    const SmallVector<Value> used = nesting.valuesUsedBy(op);
    llvm::for_each(llvm::drop_begin(used, op == scatter ? 1 : 0), bringIn);
    Operation *copy = b.clone(*op, mapping);
    if (op == scatter)
      copy->setOperand(0, target);
  }
  func::ReturnOp::create(
      b, llvm::map_to_vector(results, [&](Value result) { return mapping.lookup(result); }));
  function.setFunctionType(b.getFunctionType(ValueRange(arguments), results));

  b.setInsertionPointAfter(kernel.stored.front());
  auto call = func::CallOp::create(b, function, arguments);
  if (scatter)
    call->setAttr(kUpdatedAttribute, b.getUnitAttr());
  return call;
}

static void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
}

static void fuse(Block &host, const Nesting &nesting, SymbolTable &symbols, size_t &kernelCount,
                 bool forGpu) {
  const std::vector<FusedKernel> kernels = planKernels(host, nesting, forGpu);
  SmallVector<std::pair<Value, Value>> replacements;
  OpBuilder b(host.getParentOp()->getContext());
  for (const FusedKernel &kernel : llvm::reverse(kernels)) {
    const auto locations =
        llvm::map_to_vector(llvm::reverse(kernel.ops), [](Operation *op) { return op->getLoc(); });
    func::FuncOp function =
        createKernel(symbols, b.getFusedLoc(locations), "kernel" + Twine(kernelCount++));

    SmallVector<Value> results;
    for (Operation *op : llvm::reverse(kernel.stored))
      llvm::copy_if(op->getResults(), std::back_inserter(results),
                    [](Value result) { return !result.use_empty(); });
    for (auto pair :
         llvm::zip_equal(results, outline(kernel, nesting, function, results).getResults()))
      replacements.emplace_back(std::get<0>(pair), std::get<1>(pair));
  }

  for (auto [original, stored] : replacements)
    original.replaceUsesWithIf(stored, [&](OpOperand &use) {
      return !goesIntoKernel(host.findAncestorOpInBlock(*use.getOwner()));
    });
  eraseDeadOps(host);
}

namespace {
struct FuseKernelsPass : impl::FuseKernelsPassBase<FuseKernelsPass> {
  using FuseKernelsPassBase::FuseKernelsPassBase;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (isKernel(function))
        continue;
      if (failed(verifyHost(function)))
        return signalPassFailure();
      // A gather leaves behind the views that it reads through.
      for (Block *block : hostBlocks(function))
        eraseDeadOps(*block);
      const Nesting nesting(function);
      size_t kernelCount = 0;
      for (Block *block : hostBlocks(function))
        fuse(*block, nesting, symbols, kernelCount, forGpu);
      hoistInvariantKernels(function, symbols);
    }
  }
};
} // namespace
} // namespace tnp::codegen
