// Replaces the linalg ops of each kernel by loops.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/Sweeps/Stage.h"
#include "Codegen/CPU/Tasks.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"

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
  const Evaluator outside(builder, graph, costs);
  if (graph.contraction())
    return emitMatmul(graph, outside);
  const std::optional<LoopId> row = rowLoopOf(graph, costs);
  if (!row)
    return emitLoopNest(outside);
  builder.branch(builder.isBelow(graph.extent(*row), kShortRow + 1), {}, [&](bool isShort) {
    graph.assumeLongest(*row, isShort ? std::optional(kShortRow) : std::nullopt);
    emitLoopNest(outside);
    return Values();
  });
}

static Buffer describe(ImplicitLocOpBuilder &b, Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  Buffer buffer{pointerOf(b, memref), type.getElementType(), {}, {}};
  memref::ExtractStridedMetadataOp metadata;
  const auto describeAll = [&](ArrayRef<int64_t> values, bool areStrides) {
    return llvm::map_to_vector(llvm::seq(values.size()), [&](size_t axis) -> Int {
      if (ShapedType::isStatic(values[axis]))
        return values[axis];
      if (!metadata)
        metadata = memref::ExtractStridedMetadataOp::create(b, memref);
      const Value index = (areStrides ? metadata.getStrides() : metadata.getSizes())[axis];
      return {b, arith::IndexCastOp::create(b, b.getI64Type(), index)};
    });
  };
  buffer.extents = describeAll(type.getShape(), false);
  buffer.strides = describeAll(type.getStridesAndOffset().first, true);
  return buffer;
}

static LogicalResult rewrite(func::FuncOp kernel, SymbolTable &symbols, CpuTarget target) {
  const bool isSweep = kernel->hasAttr(kSweepAttribute);
  if (failed(verifyOnBuffers(kernel)) || (!isSweep && failed(verifyKernel(kernel))))
    return failure();
  const auto original =
      llvm::to_vector(llvm::make_pointer_range(kernel.front().without_terminator()));
  LoopBuilder builder(UnknownLoc::get(kernel.getContext()), kernel.front().getTerminator());
  if (!isSweep) {
    KernelGraph graph(kernel, llvm::map_to_vector<0>(kernel.getArguments(), [&](Value memref) {
                        return describe(builder, memref);
                      }));
    emitKernel(builder, graph, target, /*isTask=*/false);
  } else if (failed(emitSweep(builder, kernel, symbols, target))) {
    return failure();
  }

  for (Operation *op : llvm::reverse(original))
    op->erase();
  kernel->removeAttr(kKernelAttribute);
  kernel->removeAttr(kSweepAttribute);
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
    if (failed(verifyStages(getOperation())))
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    const auto functions = llvm::to_vector(getOperation().getOps<func::FuncOp>());
    for (func::FuncOp kernel : llvm::make_filter_range(functions, isKernel))
      if (failed(rewrite(kernel, symbols, {vectorBytes, cacheBytes, threads})))
        return signalPassFailure();
    for (func::FuncOp function : functions)
      if (function->hasAttr(kStageAttribute))
        function.erase();
  }
};
} // namespace
} // namespace tnp::codegen
