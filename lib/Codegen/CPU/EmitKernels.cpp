// Replaces each kernel by the loops that its schedule describes.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/FourierPass.h"
#include "Codegen/Passes.h"
#include "Codegen/Sweeps/EmitEach.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EMITCPUKERNELSPASS
#include "Codegen/Passes.h.inc"

LogicalResult emitKernel(LoopBuilder &b, KernelGraph &graph) {
  if (failed(verifyCpuSchedule(graph)))
    return failure();
  if (graph.contraction()) {
    emitMatmul(b, graph, cast<kernel::CpuMatmulAttr>(graph.kernel.getScheduleAttr()));
    return success();
  }
  const auto schedule = cast<kernel::CpuAttr>(graph.kernel.getScheduleAttr());
  const std::optional<LoopId> row = schedule.getShortRows() ? rowLoopOf(graph) : std::nullopt;
  if (!row) {
    emitLoopNest(b, graph, schedule);
    return success();
  }
  b.branch(b.isBelow(graph.extent(*row), kShortRow + 1), [&](bool isShort) {
    graph.assumeLongest(*row, isShort ? std::optional(kShortRow) : std::nullopt);
    emitLoopNest(b, graph, isShort ? schedule.getShortRows() : schedule);
  });
  return success();
}

static void emitInTasks(LoopBuilder &b, const FourierPass &pass) {
  // Some microseconds of work.
  constexpr int64_t kStepsPerTask = 256;
  const Range steps{0, pass.steps()};
  b.forEachTask(ceilDiv(steps.end, kStepsPerTask), [&](Int task) {
    b.forEach({steps.run(kStepsPerTask, task)}, [&](Int step) { pass.emit(step); });
  });
}

static LogicalResult emitDispatch(LoopBuilder &b, kernel::DispatchOp dispatch) {
  const auto buffers = buffersOf(b, dispatch.getOperands());
  Operation *sole = dispatch.getSoleOp();
  if (!sole) {
    KernelGraph graph(dispatch, buffers);
    return emitKernel(b, graph);
  }
  const auto schedule = dyn_cast_if_present<kernel::CpuAttr>(dispatch.getScheduleAttr());
  if (!schedule)
    return dispatch.emitOpError("needs a schedule of the kind #kernel.cpu");
  if (auto sort = dyn_cast<ordered::SortOp>(sole))
    emitHeapSort(b, sort, buffers[0], buffers[1]);
  else if (auto pass = dyn_cast<ordered::FourierPassOp>(sole))
    emitInTasks(
        b, FourierPass(b, pass, buffers[0].pointer, buffers[1].pointer, schedule.getVectorBytes()));
  else
    return sole->emitOpError("has no emitter for a CPU");
  return success();
}

namespace {
struct EmitCpuKernelsPass : impl::EmitCpuKernelsPassBase<EmitCpuKernelsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    const auto emit = [&](Operation *kernel) -> LogicalResult {
      LoopBuilder b(kernel->getLoc(), kernel);
      return TypeSwitch<Operation *, LogicalResult>(kernel)
          .Case([&](kernel::DispatchOp op) { return emitDispatch(b, op); })
          .Case<kernel::SweepOp, kernel::TimeSweepOp>(
              [&](auto op) { return emitSweep(b, op, symbols); });
    };
    if (failed(emitEachKernel(getOperation(), emit)))
      signalPassFailure();
  }
};
} // namespace
} // namespace tnp::codegen
