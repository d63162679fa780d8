// Checks of a sweep what its verifier cannot, since it takes the stages' loops to tell.
#include "Codegen/Sweeps/EmitEach.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Sweeps/Tiling.h"
#include "Codegen/Sweeps/TimeTiling.h"

using namespace mlir;

namespace tnp::codegen {

static LogicalResult verifyRows(kernel::SweepOp sweep) {
  const Stages stages = stagesOf(sweep.getOps<kernel::DispatchOp>());
  const auto rows = llvm::to_vector(sweep.getRows().extents());
  if (commonDepth(stages) < rows.size() || countCommon(stages[0]->rows, rows) < rows.size())
    return sweep.emitOpError("must have stages that keep to its rows");
  for (const auto &stage : stages)
    if (stage->reducesRows != stage->op.givesPartials())
      return stage->op.emitOpError(
          "must give partials if it reduces across the rows, and only then");
  return success();
}

static LogicalResult verifyRows(kernel::TimeSweepOp sweep) {
  const Stages stages = stagesOf(sweep.getTiledStages());
  if (llvm::any_of(stages,
                   [](const auto &stage) { return stage->reducesRows || stage->rows.empty(); }))
    return sweep.emitOpError("must have stages that can be cut into rows");
  // With symbols, the emitted code tests this.
  if (!sweep.getSymbols().empty())
    return success();
  const int64_t halo =
      estimateHalo(stages, sweep.getBody()->getArguments().take_front(sweep.getCarries().size()));
  if (std::cmp_less(sweep.getHalo(), halo))
    return sweep.emitOpError("needs a halo of ") << halo << " rows";
  return success();
}

static LogicalResult verifyEmittable(kernel::KernelOpInterface op) {
  if (!op.isOnBuffers())
    return op.emitOpError("must be on buffers");
  if (auto sweep = dyn_cast<kernel::SweepOp>(*op))
    return verifyRows(sweep);
  if (auto sweep = dyn_cast<kernel::TimeSweepOp>(*op))
    return verifyRows(sweep);
  return success();
}

LogicalResult emitEachKernel(Operation *root,
                             function_ref<LogicalResult(kernel::KernelOpInterface)> emit) {
  for (kernel::KernelOpInterface op : kernelsIn(root)) {
    if (failed(verifyEmittable(op)) || failed(emit(op)))
      return failure();
    op.erase();
  }
  return success();
}

} // namespace tnp::codegen
