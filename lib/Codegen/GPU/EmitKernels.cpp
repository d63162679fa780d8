// Replaces each kernel, and each copy between kernels, by launches.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/GPU/ExtentChecks.h"
#include "Codegen/GPU/Sort.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/FourierPass.h"
#include "Codegen/Passes.h"
#include "Codegen/Sweeps/EmitEach.h"
#include "Core/GpuAbi.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using tnp::kernel::GpuStrategy;

namespace tnp::codegen {
#define GEN_PASS_DEF_EMITGPUKERNELSPASS
#include "Codegen/Passes.h.inc"

static void emitByStrategy(GpuBuilder &b, KernelGraph &graph) {
  const auto schedule = cast<kernel::GpuAttr>(graph.kernel.getScheduleAttr());
  const Evaluator outside(b, graph, reduceSerially);
  switch (schedule.getStrategy()) {
  case GpuStrategy::Serial:
    emitSerially(b, outside);
    break;
  case GpuStrategy::Elementwise:
    emitMap(b, outside, NestSchedule::of(schedule.getResults(), graph.loops()));
    break;
  case GpuStrategy::RowReduction:
  case GpuStrategy::ColumnReduction:
    emitReductions(b, outside, schedule);
    break;
  case GpuStrategy::Scan:
    emitScan(b, outside);
    break;
  case GpuStrategy::Scatter:
    emitOrderedScatter(b, outside);
    break;
  case GpuStrategy::Matmul:
  case GpuStrategy::TensorCoreMatmul:
    emitMatmul(b, graph, schedule);
    break;
  }
}

LogicalResult emitLaunches(GpuBuilder &b, KernelGraph &graph) {
  if (failed(verifyGpuSchedule(graph)))
    return failure();
  // The emitters divide by the number of results, and may read the last one's operands.
  const auto emit = [&] { b.ifBelow(0, graph.countPoints(), [&] { emitByStrategy(b, graph); }); };
  if (!b.isInLaunch() && runsOnOneBlock(graph))
    b.forEachBlock(1, [&](Int) { emit(); });
  else
    emit();
  return success();
}

static LogicalResult emitDispatch(GpuBuilder &b, kernel::DispatchOp dispatch) {
  // A whole function is given aligned buffers. An eager kernel tests them before it relies on that.
  auto buffers = buffersOf(b, dispatch);
  for (Buffer &buffer : buffers)
    buffer.alignTo(abi::kGpuAlignment);
  Operation *sole = dispatch.getSoleOp();
  if (!sole) {
    KernelGraph graph(dispatch, buffers, {.builder = &b});
    return emitLaunches(b, graph);
  }
  if (auto sort = dyn_cast<ordered::SortOp>(sole)) {
    emitSort(b, sort, buffers[0], buffers[1]);
  } else if (auto op = dyn_cast<ordered::FourierPassOp>(sole)) {
    const FourierPass pass(b, op, buffers[0].pointer, buffers[1].pointer);
    b.forEachThread(pass.steps(), [&](Int step) { pass.emit(step); });
  } else {
    return sole->emitOpError("has no emitter for a GPU");
  }
  return success();
}

static LogicalResult emit(Operation *kernel) {
  GpuBuilder b(kernel);
  if (auto dispatch = dyn_cast<kernel::DispatchOp>(kernel))
    return emitDispatch(b, dispatch);
  if (auto sweep = dyn_cast<kernel::SweepOp>(kernel))
    return emitBlockSweep(b, sweep);
  return kernel->emitOpError("has no emitter for a GPU");
}

namespace {

struct EmitGpuKernelsPass : impl::EmitGpuKernelsPassBase<EmitGpuKernelsPass> {
  void runOnOperation() override {
    if (failed(emitEachKernel(getOperation(), emit)))
      return signalPassFailure();
    markExtentChecks(getOperation());
    getOperation().walk([](memref::CopyOp copy) {
      GpuBuilder builder(copy);
      emitCopy(builder, copy.getSource(), copy.getTarget());
      copy.erase();
    });
  }
};

} // namespace

} // namespace tnp::codegen
