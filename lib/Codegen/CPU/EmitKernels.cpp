// Replaces the linalg ops of each kernel by loops.
#include "Codegen/CPU/Emitters.h"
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

static void emitKernel(func::FuncOp kernel, CpuTarget target) {
  const auto original =
      llvm::to_vector(llvm::make_pointer_range(kernel.front().without_terminator()));
  LoopBuilder builder(kernel.getLoc(), kernel.front().getTerminator());
  KernelGraph graph(builder, kernel);
  const CostModel costs(graph, target);
  const Evaluator outside(builder, graph, costs);
  if (graph.stores().front()->operands[0].node->kind == Node::Kind::Contract)
    emitMatmul(graph, outside, target);
  else
    emitLoopNest(outside);

  for (Operation *op : llvm::reverse(original))
    op->erase();
  kernel->removeAttr(kKernelAttribute);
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
    for (func::FuncOp kernel :
         llvm::filter_to_vector(getOperation().getOps<func::FuncOp>(), isKernel)) {
      if (failed(KernelGraph::verify(kernel)))
        return signalPassFailure();
      emitKernel(kernel, {vectorBytes, cacheBytes, threads});
    }
  }
};
} // namespace
} // namespace tnp::codegen
