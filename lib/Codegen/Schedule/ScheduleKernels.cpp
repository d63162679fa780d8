// Gives each kernel its schedule, which the emitters then obey.
#include "Codegen/CPU/ChooseSchedule.h"
#include "Codegen/GPU/ChooseSchedule.h"
#include "Codegen/Passes.h"
#include "Codegen/Sweeps/Tiles.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_SCHEDULEKERNELSPASS
#include "Codegen/Passes.h.inc"

namespace {

struct ScheduleKernelsPass : impl::ScheduleKernelsPassBase<ScheduleKernelsPass> {
  using ScheduleKernelsPassBase::ScheduleKernelsPassBase;

  void runOnOperation() override {
    if (!llvm::is_contained({16, 32, 64}, vectorBytes.getValue()) || threads < 1 ||
        cacheBytes < 1) {
      getOperation().emitError(
          "vector-bytes must be 16, 32 or 64, and threads and cache-bytes at least 1");
      return signalPassFailure();
    }
    DenseSet<StringRef> calledInLoops;
    getOperation().walk([&](func::CallOp call) {
      if (call->getParentOfType<LoopLikeOpInterface>())
        calledInLoops.insert(call.getCallee());
    });
    getOperation().walk<WalkOrder::PreOrder>([&](kernel::DispatchOp dispatch) {
      auto function = dispatch->getParentOfType<func::FuncOp>();
      if (!dispatch.getScheduleAttr())
        dispatch.setScheduleAttr(
            choose(dispatch, function && calledInLoops.contains(function.getName())));
      return WalkResult::skip();
    });
  }

  Attribute choose(kernel::DispatchOp dispatch, bool isInLoop) {
    const CpuTarget cpu{vectorBytes, cacheBytes, threads};
    // On a GPU such an op has only one way to run.
    if (dispatch.getSoleOp())
      return forGpu ? Attribute() : scheduleSoleOp(&getContext(), cpu);
    // The emitter will build the same graph, with values where this one's are opaque.
    KernelGraph graph(dispatch, describeBuffers(dispatch), {.rows = anyRowsOf(dispatch)});
    return forGpu ? chooseGpuSchedule(graph, capability) : chooseCpuSchedule(graph, cpu, isInLoop);
  }
};

} // namespace
} // namespace tnp::codegen
