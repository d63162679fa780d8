// Replaces the linalg ops of each kernel, and the copies between kernels, by launches.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/GPU/MergeSort.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/FourierPass.h"
#include "Codegen/Passes.h"
#include "Codegen/Sweeps/ReplaceKernels.h"
#include "Core/GpuAbi.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EMITGPUKERNELSPASS
#include "Codegen/Passes.h.inc"

static LogicalResult emit(GpuBuilder &b, func::FuncOp kernel, SymbolTable &symbols,
                          int capability) {
  if (kernel->hasAttr(kSweepAttribute))
    return emitBlockSweep(b, kernel, symbols);
  // A whole function is given aligned buffers. An eager kernel tests them before it relies on that.
  auto buffers = buffersOf(b, kernel);
  for (Buffer &buffer : buffers)
    buffer.alignTo(abi::kGpuAlignment);
  if (auto sort = dyn_cast_if_present<ordered::SortOp>(soleOpOf(kernel))) {
    emitSort(b, sort, buffers[0], buffers[1]);
    return success();
  }
  if (auto op = dyn_cast_if_present<ordered::FourierPassOp>(soleOpOf(kernel))) {
    const FourierPass pass(b, op, buffers[0].pointer, buffers[1].pointer);
    b.forEachThread(pass.steps(), [&](Int step) { pass.emit(step); });
    return success();
  }
  KernelGraph graph(kernel, buffers);
  if (graph.contraction())
    emitProduct(b, graph, capability);
  else
    emitLaunches(b, graph);
  return success();
}

namespace {

struct EmitGpuKernelsPass : impl::EmitGpuKernelsPassBase<EmitGpuKernelsPass> {
  using EmitGpuKernelsPassBase::EmitGpuKernelsPassBase;

  void runOnOperation() override {
    if (failed(replaceKernels(getOperation(), [&](func::FuncOp kernel, SymbolTable &symbols) {
          GpuBuilder builder(kernel.front().getTerminator());
          return emit(builder, kernel, symbols, capability);
        })))
      return signalPassFailure();
    getOperation().walk([](memref::CopyOp copy) {
      GpuBuilder builder(copy);
      emitCopy(builder, copy.getSource(), copy.getTarget());
      copy.erase();
    });
  }
};

} // namespace

} // namespace tnp::codegen
