// Turns the body of each `scf.forall` into a function that the runtime's threads call.
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_OUTLINETASKSPASS
#include "Codegen/Passes.h.inc"

static LogicalResult outline(scf::ForallOp tasks, SymbolTable &symbols) {
  if (tasks.getRank() != 1 || !tasks.isNormalized() || tasks.getNumResults() > 0)
    return tasks.emitOpError("must count from 0 along one axis, and have no results");
  SetVector<Value> used;
  getUsedValuesDefinedAbove(tasks.getRegion(), used);
  // Constants are copied into the task, where LLVM can fold them. All else that the body uses from
  // outside travels in a closure: a struct on the caller's stack, with a field for each value.
  const auto isConstant = [](Value value) {
    return value.getDefiningOp<arith::ConstantOp>() != nullptr;
  };
  const auto captured = llvm::filter_to_vector(used, std::not_fn(isConstant));
  const auto fields = llvm::to_vector(ValueRange(captured).getTypes());
  if (!llvm::all_of(fields, LLVM::isCompatibleType))
    return tasks.emitOpError("may capture only pointers, numbers and vectors");

  ImplicitLocOpBuilder b(tasks.getLoc(), tasks.getContext());
  const Type pointer = b.getType<LLVM::LLVMPointerType>(), i64 = b.getI64Type();
  const Type closureType = LLVM::LLVMStructType::getLiteral(b.getContext(), fields);
  const auto fieldOf = [&](Value closure, size_t field) {
    return LLVM::GEPOp::create(b, pointer, closureType, closure,
                               ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(field)});
  };

  // The task is an `abi::Task`: it unpacks the closure, and runs the body for one index.
  auto parent = tasks->getParentOfType<func::FuncOp>();
  auto task = func::FuncOp::create(b, (parent.getName() + "_task").str(),
                                   b.getFunctionType({pointer, i64}, {}));
  task.setPrivate();
  symbols.insert(task, parent->getIterator());
  Block *body = task.addEntryBlock();
  b.setInsertionPointToEnd(body);
  for (Value constant : llvm::make_filter_range(used, isConstant))
    replaceAllUsesInRegionWith(constant, b.clone(*constant.getDefiningOp())->getResult(0),
                               tasks.getRegion());
  for (auto [field, value] : llvm::enumerate(captured))
    replaceAllUsesInRegionWith(
        value, LLVM::LoadOp::create(b, value.getType(), fieldOf(body->getArgument(0), field)),
        tasks.getRegion());
  tasks.getInductionVar(0).replaceAllUsesWith(
      arith::IndexCastOp::create(b, b.getIndexType(), body->getArgument(1)));
  tasks.getTerminator().erase();
  body->getOperations().splice(body->end(), tasks.getBody()->getOperations());
  func::ReturnOp::create(b);

  // The call returns only when all tasks are done, so the closure outlives them.
  b.setInsertionPoint(tasks);
  const Value closure = allocateInTask(b, closureType, 1);
  for (auto [field, value] : llvm::enumerate(captured))
    LLVM::StoreOp::create(b, value, fieldOf(closure, field));
  const Value count =
      getValueOrCreateCastToIndexLike(b, b.getLoc(), i64, tasks.getUpperBound(b).front());
  const Value function = func::ConstantOp::create(b, task.getFunctionType(), task.getName());
  callRuntime(b, abi::kParallelForName, {}, {function, closure, count});
  tasks.erase();
  return success();
}

namespace {
struct OutlineTasksPass : impl::OutlineTasksPassBase<OutlineTasksPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    // An inner loop becomes a call first, and then moves along with the body of the outer one.
    SmallVector<scf::ForallOp> innermostFirst;
    getOperation().walk([&](scf::ForallOp tasks) { innermostFirst.push_back(tasks); });
    for (scf::ForallOp tasks : innermostFirst)
      if (failed(outline(tasks, symbols)))
        return signalPassFailure();
  }
};
} // namespace
} // namespace tnp::codegen
