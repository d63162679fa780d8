// Replaces the linalg ops of each kernel by loops.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/FourierPass.h"
#include "Codegen/Passes.h"
#include "Codegen/Sweeps/ReplaceKernels.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EMITCPUKERNELSPASS
#include "Codegen/Passes.h.inc"

/// Rows this short take less time than the means of summing long ones well.
constexpr int64_t kShortRow = 31;

/// The loop of a reduction that takes the lanes row by row, if its extent is not known.
static std::optional<LoopId> rowLoopOf(const KernelGraph &graph, const CostModel &costs) {
  const Node &value = *graph.stores().front()->operands[0].node;
  if (value.loops.size() != 1 || graph.extent(value.loops[0]).known() ||
      costs.schedule(graph.loops(), graph.stores(), /*reduces=*/false).laneLoop)
    return std::nullopt;
  return value.loops[0];
}

void emitKernel(LoopBuilder &builder, KernelGraph &graph, CpuTarget target, bool isTask) {
  const CostModel costs(graph, target, isTask);
  const auto reduce = [&](const Node &node, Evaluator &point) {
    return emitReduction(node, point, costs);
  };
  const Evaluator outside(builder, graph, reduce);
  if (graph.contraction())
    return emitMatmul(graph, outside, costs);
  const std::optional<LoopId> row = rowLoopOf(graph, costs);
  if (!row)
    return emitLoopNest(outside, costs);
  builder.branch(builder.isBelow(graph.extent(*row), kShortRow + 1), [&](bool isShort) {
    graph.assumeLongest(*row, isShort ? std::optional(kShortRow) : std::nullopt);
    emitLoopNest(outside, costs);
  });
}

static void emitInTasks(LoopBuilder &b, const FourierPass &pass) {
  // Some microseconds of work.
  constexpr int64_t kStepsPerTask = 256;
  const Range steps{0, pass.steps()};
  b.forEachTask(ceilDiv(steps.end, kStepsPerTask), [&](Int task) {
    b.forEach({steps.run(kStepsPerTask, task)}, [&](Int step) { pass.emit(step); });
  });
}

/// The passes over a product's depth add up in the buffer of its kernel's last result.
static WalkResult verifySums(linalg::ContractOp op) {
  const auto results = resultsOf(op->getParentOfType<func::FuncOp>());
  if (!results.empty() &&
      getElementTypeOrSelf(results.back().first) != getElementTypeOrSelf(op.getResult(0)))
    return op.emitOpError("must have the element type of the kernel's last result");
  return WalkResult::advance();
}

static LogicalResult emit(func::FuncOp kernel, SymbolTable &symbols, CpuTarget target) {
  LoopBuilder builder(UnknownLoc::get(kernel.getContext()), kernel.front().getTerminator());
  if (kernel->hasAttr(kSweepAttribute))
    return failure(kernel
                       .walk([&](func::CallOp call) {
                         return symbols.lookup(call.getCallee())->walk(verifySums);
                       })
                       .wasInterrupted() ||
                   failed(emitSweep(builder, kernel, symbols, target)));
  if (kernel.walk(verifySums).wasInterrupted())
    return failure();
  const auto buffers = buffersOf(builder, kernel);
  if (auto sort = dyn_cast_if_present<ordered::SortOp>(soleOpOf(kernel))) {
    emitHeapSort(builder, sort, buffers[0], buffers[1]);
    return success();
  }
  if (auto pass = dyn_cast_if_present<ordered::FourierPassOp>(soleOpOf(kernel))) {
    emitInTasks(builder, FourierPass(builder, pass, buffers[0].pointer, buffers[1].pointer,
                                     target.vectorBytes));
    return success();
  }
  KernelGraph graph(kernel, buffers);
  emitKernel(builder, graph, target, /*isTask=*/false);
  return success();
}

namespace {
struct EmitCpuKernelsPass : impl::EmitCpuKernelsPassBase<EmitCpuKernelsPass> {
  using EmitCpuKernelsPassBase::EmitCpuKernelsPassBase;

  void runOnOperation() override {
    if (!llvm::is_contained({16, 32, 64}, vectorBytes.getValue()) || threads < 1 ||
        cacheBytes < 1) {
      getOperation().emitError(
          "vector-bytes must be 16, 32 or 64, and threads and cache-bytes at least 1");
      return signalPassFailure();
    }
    if (failed(replaceKernels(getOperation(), [&](func::FuncOp kernel, SymbolTable &symbols) {
          return emit(kernel, symbols, {vectorBytes, cacheBytes, threads});
        })))
      signalPassFailure();
  }
};
} // namespace
} // namespace tnp::codegen
