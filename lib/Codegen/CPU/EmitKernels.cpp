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

static void emitNests(LoopBuilder &b, KernelGraph &graph, kernel::CpuAttr schedule) {
  const auto emit = [&](kernel::CpuAttr nests) {
    b.ifBelow(0, graph.countPoints(), [&] { emitLoopNest(b, graph, nests); });
  };
  const std::optional<LoopId> row = schedule.getShortRows() ? rowLoopOf(graph) : std::nullopt;
  if (!row)
    return emit(schedule);
  b.branchIfBelow(graph.extent(*row), schedule.getShortLength() + 1, [&](bool isShort) {
    graph.assumeLongest(*row, isShort ? std::optional(schedule.getShortLength()) : std::nullopt);
    emit(isShort ? schedule.getShortRows() : schedule);
  });
}

LogicalResult emitKernel(LoopBuilder &b, KernelGraph &graph) {
  if (failed(verifyCpuSchedule(graph)))
    return failure();
  const Attribute schedule = graph.kernel.getScheduleAttr();
  if (auto blocking = dyn_cast<kernel::CpuMatmulAttr>(schedule))
    b.ifBelow(0, graph.countPoints(), [&] { emitMatmul(b, graph, blocking); });
  else
    emitNests(b, graph, cast<kernel::CpuAttr>(schedule));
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

static void emitFourierPass(LoopBuilder &b, ordered::FourierPassOp op, Value input, Value output,
                            int64_t vectorBytes) {
  const FourierPass pass(b, op, input, output, vectorBytes);
  if (pass.countLanes() == 1)
    return emitInTasks(b, pass);
  b.branchIfBelow(pass.extentInLanes(), pass.countLanes(), [&](bool isNarrow) {
    emitInTasks(b, isNarrow ? FourierPass(b, op, input, output) : pass);
  });
}

static LogicalResult emitDispatch(LoopBuilder &b, kernel::DispatchOp dispatch) {
  const auto buffers = buffersOf(b, dispatch);
  Operation *sole = dispatch.getSoleOp();
  if (!sole) {
    KernelGraph graph(dispatch, buffers, {.builder = &b});
    return emitKernel(b, graph);
  }
  const auto schedule = dyn_cast_if_present<kernel::CpuAttr>(dispatch.getScheduleAttr());
  if (!schedule)
    return dispatch.emitOpError("needs a schedule of the kind #kernel.cpu");
  if (auto sort = dyn_cast<ordered::SortOp>(sole))
    emitHeapSort(b, sort, buffers[0], buffers[1]);
  else if (auto pass = dyn_cast<ordered::FourierPassOp>(sole))
    emitFourierPass(b, pass, buffers[0].pointer, buffers[1].pointer, schedule.getVectorBytes());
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
