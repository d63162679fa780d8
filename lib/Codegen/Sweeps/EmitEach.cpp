// Checks of a sweep what its verifier cannot, since it takes the stages' loops to tell.
#include "Codegen/Sweeps/EmitEach.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Sweeps/Tiling.h"
#include "Codegen/Sweeps/TimeTiling.h"

using namespace mlir;

namespace tnp::codegen {

static Stages stagesOf(auto &&dispatches) {
  return llvm::map_to_vector(
      dispatches, [](kernel::DispatchOp op) { return std::make_shared<const Stage>(op); });
}

static LogicalResult verifyRows(kernel::SweepOp sweep) {
  const Stages stages = stagesOf(sweep.getOps<kernel::DispatchOp>());
  const ArrayRef<int64_t> rows = sweep.getRows();
  if (commonDepth(stages) < rows.size() ||
      ArrayRef(stages[0]->rows).take_front(rows.size()) != rows)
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
  const int64_t halo =
      haloOf(stages, sweep.getBody()->getArguments().take_front(sweep.getCarries().size()));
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
